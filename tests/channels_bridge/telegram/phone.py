"""A person with Telegram, on the other side of the stand-in."""

from tests.channels_bridge.people import AnyPhone
from tests.channels_bridge.telegram.bot_api import CUT, CUT_AFTER, TOKEN, BotApi
from tests.harness import wait_for


class Phone(AnyPhone):
    def __init__(self, api, name="Ana", user_id=None):
        self.api, self.id = api, user_id or 7_000_000_000 + next(api.ids)
        self.user = {"id": self.id, "is_bot": False, "first_name": name}
        self.chat = {"id": self.id, "type": "private"}
        self.messages = api.chats[self.id] = []

    def pair_with(self, server):
        columns = "(user_id, name, paired) VALUES (?, ?, '2025-01-01')"
        server.sql(f"INSERT INTO channels_bridge_telegramperson {columns}", self.id, self.user["first_name"])
        return self

    def send(self, text=None, reply_to=None, seconds_ago=0, **more):
        message = {"message_id": next(self.api.ids), "from": self.user, "chat": self.chat}
        message["date"] = int(self.api.now() - seconds_ago)
        if text is not None:
            message["text"] = text
        if reply_to:
            message["reply_to_message"] = self._quote(reply_to)
        self.api.push(message=message | more)

    def send_voice(self, clip, seconds=2, **more):
        file_id = f"file{next(self.api.ids)}"
        self.api.files[file_id] = clip
        self.send(voice={"file_id": file_id, "duration": seconds, "mime_type": "audio/ogg"}, **more)

    def tap(self, card, data):
        """Returns the way to wait for its toast."""
        tap_id = str(next(self.api.ids))
        self.api.toasts[tap_id], self._last_tap = None, tap_id
        query = {"id": tap_id, "from": self.user, "message": self._quote(card)}
        self.api.push(callback_query={**query, "data": data if ":" in data else card.buttons[data]})
        return lambda: wait_for(lambda: self.api.toasts[tap_id])

    def is_told(self, text):
        assert text in wait_for(lambda: self.api.toasts[self._last_tap])

    def block(self, blocked):
        (self.api.blocked.add if blocked else self.api.blocked.discard)(self.id)
        member = {"status": "kicked" if blocked else "member"}
        self.api.push(my_chat_member={"from": self.user, "chat": self.chat, "new_chat_member": member})

    def _quote(self, sent):
        return {"message_id": sent.id, "chat": self.chat, "text": sent.text, "entities": sent.entities}


class Telegram:
    """The platform as a rig sees it."""

    name, title, sign, people_table = "telegram", "Telegram", "/", "channels_bridge_telegramperson"
    cards_table = "channels_bridge_opencard"
    secret = TOKEN.split(":")[1]

    def __init__(self):
        self.api = BotApi()
        self.settings = {"JMAX_TELEGRAM_TOKEN": TOKEN, "JMAX_TELEGRAM_API_URL": self.api.url}
        self.settle, self.close = self.api.settle, self.api.close

    def another_bot(self):
        """Nobody has opened its chat."""
        self.api.token = "9" + TOKEN
        self.api.blocked.update(self.api.chats)
        return self.settings | {"JMAX_TELEGRAM_TOKEN": self.api.token}

    def stranger(self, name="Eve"):
        return Phone(self.api, name)

    def starting(self):
        # The poll of a server that was killed must not pass for the next one's.
        self.go_down()
        wait_for(lambda: not self.api.polling)
        # Nor can the next one know when that one last wrote, and it may be up within the second.
        self.api.last_sent.clear()
        self.come_back()

    def go_down(self):
        self.api.fail_everything(CUT)

    def come_back(self):
        self.api.fail_everything(None)

    def lose_next_receipt(self):
        self.api.fail_next("sendMessage", CUT_AFTER)

    def delay_next_receipt(self, seconds):
        self.api.next_receipt_delay = seconds

    def check(self):
        violations, self.api.violations = self.api.violations, []
        assert not violations, violations
