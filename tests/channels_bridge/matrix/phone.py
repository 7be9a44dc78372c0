"""A person with a Matrix app, and the platform as a rig sees it."""

import contextlib
import secrets
from dataclasses import dataclass, field
from threading import Thread

import httpx
from bs4 import BeautifulSoup

from tests.channels_bridge.matrix.synapse import Cable
from tests.channels_bridge.people import AnyPhone
from tests.harness import wait_for

LEGENDS = ("\n\nAnswer with a reaction:\n", "\n\nResponde con una reacción:\n")


@dataclass
class Sent:
    id: str
    room: str
    text: str = ""
    buttons: dict = field(default_factory=dict)
    content: dict = field(default_factory=dict)
    document: str = ""
    # The bot's own.
    reactions: list = field(default_factory=list)

    def draw(self, content):
        text, signs = content["body"], ""
        for legend in LEGENDS:
            if legend in text:
                text, _, signs = text.rpartition(legend)
        self.buttons = {label: sign for sign, label in (line.split(" ", 1) for line in signs.splitlines())}
        self.content, self.text = content, text

    def styled(self, style):
        page = BeautifulSoup(self.content["formatted_body"], "html.parser")
        return [tag.text for tag in page.select({"code": "code:not(pre *)"}.get(style, style))]


class Phone(AnyPhone):
    def __init__(self, platform, name):
        self.user, self._platform, self.name = platform.synapse.register(name), platform, name
        self.messages, self.invitations, self.room, self.is_on = [], [], None, True
        self._reactions = {}
        Thread(target=self._follow, daemon=True).start()

    def _follow(self):
        since = {}
        with contextlib.suppress(httpx.HTTPError, RuntimeError):
            while self.is_on:
                wanted = {"timeout": 20_000, "filter": '{"room":{"timeline":{"limit":200}}}', **since}
                answer = self.user.call("GET", "sync", params=wanted)
                since, rooms = {"since": answer["next_batch"]}, answer.get("rooms", {})
                self.invitations += rooms.get("invite", {})
                for room_id, room in rooms.get("join", {}).items():
                    for event in room["timeline"]["events"]:
                        if event["sender"] != self.user.id:
                            self._see(room_id, event)

    def _see(self, room_id, event):
        content, known = event["content"], {message.id: message for message in self.messages}
        target = known.get(content.get("m.relates_to", {}).get("event_id"))
        if event["type"] == "m.reaction":
            target.reactions.append(content["m.relates_to"]["key"])
        elif "m.new_content" in content:
            target.draw(content["m.new_content"])
        elif event["type"] == "m.room.message" and event["event_id"] not in known:
            (message := Sent(event["event_id"], room_id)).draw(content)
            if "url" in content:
                path = "/_matrix/client/v1/media/download/" + content["url"].removeprefix("mxc://")
                file = self.user.synapse.request("GET", path, self.user.token)
                message.document = file.content.decode("utf-8-sig")
            self.messages.append(message)

    def invite_bot(self, **options):
        values = {"preset": "trusted_private_chat", "is_direct": True, "invite": [self._platform.bot.id]}
        self.room = self.user.call("POST", "createRoom", values | options)["room_id"]
        return self

    def open_chat(self):
        """With the bot already in it. The tests of invitations leave that to JMAX."""
        self._platform.bot.call("POST", f"join/{self.invite_bot().room}")
        return self

    def accept_invitation(self):
        self.room = wait_for(lambda: self.invitations)[-1]
        self.user.call("POST", f"join/{self.room}")

    def pair_with(self, server):
        columns = "(user_id, name, room_id, paired) VALUES (?, ?, ?, '2025-01-01')"
        server.sql(f"INSERT INTO channels_bridge_matrixperson {columns}", self.user.id, self.name, self.room)
        return self

    def put(self, content, kind="m.room.message"):
        path = f"rooms/{self.room}/send/{kind}/{secrets.token_hex(8)}"
        return self.user.call("PUT", path, content)["event_id"]

    def send(self, text, reply_to=None, **more):
        if reply_to:
            text = f"> <{self._platform.bot.id}> {reply_to.text[:20]}\n> …\n\n{text}"
            more["m.relates_to"] = {"m.in_reply_to": {"event_id": reply_to.id}}
        return self.put({"msgtype": "m.text", "body": text, **more})

    def send_voice(self, clip, seconds=2, reply_to=None):
        address = self.user.call("POST", "/_matrix/media/v3/upload", content=clip)["content_uri"]
        self.send(
            "Voice message", reply_to, msgtype="m.audio", url=address, info={"duration": seconds * 1000}
        )

    def tap(self, card, button):
        relation = {"rel_type": "m.annotation", "event_id": card.id, "key": card.buttons.get(button, button)}
        self._before_tap = len(self.messages)
        # A second tap takes a reaction away, and a third puts it back.
        if earlier := self._reactions.get(tuple(relation.values())):
            self.user.call("PUT", f"rooms/{self.room}/redact/{earlier}/{secrets.token_hex(8)}")
        self._reactions[tuple(relation.values())] = self.put({"m.relates_to": relation}, "m.reaction")

    def is_told(self, text):
        wait_for(lambda: any(text in message.text for message in self.messages[self._before_tap :]))

    def block(self, blocked):
        if blocked:
            self.user.call("POST", f"rooms/{self.room}/leave")
        else:
            self.open_chat().send("hello again")


class Matrix:
    name, title, sign, people_table = "matrix", "Matrix", "!", "channels_bridge_matrixperson"
    cards_table = "channels_bridge_matrixcard"

    def __init__(self, synapse):
        self.synapse, self.cable, self._phones = synapse, Cable(synapse.socket), []
        self._polls_seen = 0
        self.settings = self.another_bot()

    def another_bot(self, **options):
        self.bot = self.synapse.register("JMAX", **options)
        self.secret = self.bot.token
        return {
            "JMAX_MATRIX_URL": self.cable.url,
            "JMAX_MATRIX_USER": self.bot.id,
            "JMAX_MATRIX_TOKEN": self.secret,
        }

    def new_phone(self, name="Ana"):
        """With no room yet."""
        self._phones.append(Phone(self, name))
        return self._phones[-1]

    def stranger(self, name="Eve"):
        return self.new_phone(name).open_chat()

    def starting(self):
        self._polls_seen = self.cable.long_polls

    def settle(self):
        """Returns once the bot has caught up and is waiting for more."""
        wait_for(lambda: self.cable.long_polls > self._polls_seen, 60)

    def go_down(self):
        self.cable.cut()
        self.starting()

    def come_back(self):
        self.cable.is_cut = False

    def lose_next_receipt(self):
        self.cable.loses_next_receipt = True

    def delay_next_receipt(self, seconds):
        self.cable.next_receipt_delay = seconds

    def check(self):
        while self._phones:
            self._phones.pop().is_on = False

    def close(self):
        self.cable.close()
