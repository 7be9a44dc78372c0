"""A stand-in for Telegram's Bot API on loopback, since the real one cannot be reached from a test.

It refuses what the real one is documented to refuse, and is stricter in two ways: it allows no burst over
one message a second in a chat, and it knows only the parameters listed here. Each refusal that is the
bot's own fault goes to `violations`.
"""

import email
import itertools
import json
import re
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.harness import wait_for

TOKEN = "123456789:AAE-stand-in-token-0123456789abcdefgh"
STYLED = {"text", "entities", "link_preview_options", "reply_markup"}
PARAMETERS = {
    "getMe": set(),
    "getUpdates": {"offset", "limit", "timeout", "allowed_updates"},
    "sendMessage": {"chat_id", *STYLED},
    "editMessageText": {"chat_id", "message_id", *STYLED},
    "editMessageReplyMarkup": {"chat_id", "message_id", "reply_markup"},
    "deleteMessage": {"chat_id", "message_id"},
    "sendChatAction": {"chat_id", "action"},
    "sendDocument": {"chat_id", "document"},
    "answerCallbackQuery": {"callback_query_id", "text"},
    "getFile": {"file_id"},
    "setMyCommands": {"commands"},
}
PACED = ("sendMessage", "editMessageText", "editMessageReplyMarkup", "sendDocument")
# Faults that are no answer: the connection is cut before the request is carried out or after, or it hangs.
CUT, CUT_AFTER, HANG = "cut", "cut after", "hang"


class Refusal(Exception):
    def __init__(self, status, description, **parameters):
        self.answer = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.answer["parameters"] = parameters


def utf16(text):
    return text.encode("utf-16-le")


@dataclass
class Sent:
    """A message of the bot's, as the chat shows it now."""

    id: int
    text: str = ""
    entities: list = field(default_factory=list)
    keyboard: list = field(default_factory=list)
    document: str = ""
    previews_links: bool = False

    @property
    def buttons(self):
        return {button["text"]: button["callback_data"] for row in self.keyboard for button in row}

    def styled(self, style):
        spans = [(e["offset"], e["offset"] + e["length"]) for e in self.entities if e["type"] == style]
        return [utf16(self.text)[2 * start : 2 * end].decode("utf-16-le") for start, end in spans]


class BotApi:
    def __init__(self, tls=None):
        self.token, self.clock_ahead = TOKEN, 0
        # With --local, a server of the owner's names an absolute one.
        self.files_folder = "voice"
        self.chats, self.blocked, self.files, self.toasts = {}, set(), {}, {}
        self.updates, self.calls, self.violations, self.menu = [], [], [], []
        self.ids, self.update_ids = itertools.count(1), itertools.count(5000)
        self.changed = threading.Condition()
        self.polling = self._polls = self._ended_poll = 0
        self._faults, self.last_sent = defaultdict(list), {}
        self._everything_fails = None
        self.next_receipt_delay = 0
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"api": self}))
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.fail_everything(CUT)
        self._http.shutdown()
        self._http.server_close()

    def now(self):
        return time.time() + self.clock_ahead

    def fail_next(self, method, *faults):
        with self.changed:
            self._faults[method] += faults
            self.changed.notify_all()

    def fail_everything(self, fault):
        """Until it is called with None."""
        with self.changed:
            self._everything_fails = fault
            self.changed.notify_all()

    def revoke(self):
        self.token = self.token.replace("stand-in", "renewed")
        self.fail_next("getUpdates", Refusal(401, "Unauthorized"))

    def push(self, **update):
        with self.changed:
            self.updates.append({"update_id": next(self.update_ids), **update})
            self.changed.notify_all()

    def settle(self):
        """Returns once the bot has confirmed every update and is waiting for more."""
        wait_for(lambda: self.polling and not self.updates)

    def end_poll(self):
        """The open long poll runs out now, and the bot opens the next."""
        with self.changed:
            ended = self._ended_poll = self._polls
            self.changed.notify_all()
        wait_for(lambda: self._polls > ended)

    def serve(self, token, method, values):
        with self.changed:
            self.calls.append((time.monotonic(), method, values))
            fault = self._fault(method)
            if fault in (CUT, HANG):
                return fault
            if token != self.token:
                raise Refusal(401, "Unauthorized")
            self._insist(method in PARAMETERS, "method not found")
            self._insist(set(values) <= PARAMETERS[method], f"unknown parameter among {list(values)}")
            if "chat_id" in values:
                self._admit(int(values["chat_id"]), method in PACED)
            result = getattr(self, f"_{method}")(**values)
            return CUT if CUT in (result,) or fault else {"ok": True, "result": result}

    def _fault(self, method):
        fault = self._everything_fails or (self._faults[method] and self._faults[method].pop(0))
        if isinstance(fault, Refusal):
            raise fault
        return fault

    def _insist(self, condition, description):
        if not condition:
            self.violations.append(description)
            raise Refusal(400, f"Bad Request: {description}")

    def _admit(self, chat_id, paced):
        if chat_id not in self.chats:
            raise Refusal(400, "Bad Request: chat not found")
        if chat_id in self.blocked:
            raise Refusal(403, "Forbidden: bot was blocked by the user")
        if not paced:
            return
        if time.monotonic() - self.last_sent.get(chat_id, -1) < 0.99:
            self.violations.append("more than one message a second")
            raise Refusal(429, "Too Many Requests: retry after 1", retry_after=1)
        self.last_sent[chat_id] = time.monotonic()

    def _getMe(self):
        return {
            "id": int(self.token.split(":")[0]),
            "is_bot": True,
            "first_name": "G",
            "username": "guard_bot",
        }

    def _getUpdates(self, offset=0, limit=100, timeout=0, allowed_updates=()):
        self._insist(1 <= limit <= 100, "limit out of range")
        mine = self._polls = self._polls + 1
        self.changed.notify_all()
        deadline = time.monotonic() + timeout
        self.polling += bool(timeout)
        try:
            while True:
                self.updates[:] = [update for update in self.updates if update["update_id"] >= offset]
                due = [u for u in self.updates if not allowed_updates or set(u) & set(allowed_updates)]
                self.updates[:] = due
                if due or time.monotonic() >= deadline or mine == self._ended_poll:
                    return due[:limit]
                self.changed.wait(deadline - time.monotonic())
                if self._fault("getUpdates"):
                    return CUT
                if mine != self._polls:
                    raise Refusal(409, "Conflict: terminated by other getUpdates request")
        finally:
            self.polling -= bool(timeout)

    def _content(self, text, entities=(), link_preview_options=None, reply_markup=None):
        length = len(utf16(text)) // 2
        self._insist(text.strip(), "message text is empty")
        self._insist(length <= 4096, "message is too long")
        self._insist(len(entities) <= 100, "too many entities")
        for entity in entities:
            self._insist(0 <= entity["offset"] < entity["offset"] + entity["length"] <= length, "bad entity")
        keyboard = (reply_markup or {}).get("inline_keyboard", [])
        for button in itertools.chain(*keyboard):
            self._insist(1 <= len(button["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
        previews = not (link_preview_options or {}).get("is_disabled")
        return {"text": text, "entities": list(entities), "keyboard": keyboard, "previews_links": previews}

    def _add(self, chat_id, **content):
        self.chats[int(chat_id)].append(sent := Sent(next(self.ids), **content))
        return {
            "message_id": sent.id,
            "date": int(self.now()),
            "chat": {"id": int(chat_id), "type": "private"},
        }

    def _sendMessage(self, chat_id, **content):
        return self._add(chat_id, **self._content(**content))

    def _sendDocument(self, chat_id, document):
        self._insist(0 < len(document) <= 50_000_000, "file is empty or too big")
        return self._add(chat_id, document=document.decode("utf-8-sig"))

    def _sendChatAction(self, chat_id, action):
        return True

    def _find(self, chat_id, message_id):
        sent = next((sent for sent in self.chats[chat_id] if sent.id == message_id), None)
        if sent is None:
            raise Refusal(400, "Bad Request: message to edit not found")
        return sent

    def _deleteMessage(self, chat_id, message_id):
        self.chats[chat_id].remove(self._find(chat_id, message_id))
        return True

    def _editMessageText(self, chat_id, message_id, **content):
        return self._change(self._find(chat_id, message_id), self._content(**content))

    def _editMessageReplyMarkup(self, chat_id, message_id, reply_markup):
        return self._change(self._find(chat_id, message_id), {"keyboard": reply_markup["inline_keyboard"]})

    def _change(self, sent, content):
        if content.items() <= vars(sent).items():
            raise Refusal(400, "Bad Request: message is not modified")
        vars(sent).update(content)
        return {"message_id": sent.id, "text": sent.text}

    def _answerCallbackQuery(self, callback_query_id, text=""):
        self._insist(len(text) <= 200, "MESSAGE_TOO_LONG")
        self._insist(self.toasts.get(callback_query_id, "") is None, "query ID is invalid")
        self.toasts[callback_query_id] = text
        return True

    def _getFile(self, file_id):
        if file_id not in self.files:
            raise Refusal(400, "Bad Request: invalid file_id")
        if len(self.files[file_id]) > 20_000_000:
            raise Refusal(400, "Bad Request: file is too big")
        return {
            "file_id": file_id,
            "file_path": f"{self.files_folder}/{file_id}",
            "file_size": len(self.files[file_id]),
        }

    def _setMyCommands(self, commands):
        for entry in commands:
            self._insist(re.fullmatch("[a-z0-9_]{1,32}", entry["command"]), "BOT_COMMAND_INVALID")
            self._insist(1 <= len(entry["description"]) <= 256, "command description is invalid")
        self.menu = commands
        return True


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *ignored):
        pass

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.api.now())

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        file = self.api.files.get(self.path.removeprefix(f"/file/bot{self.api.token}/voice/"))
        self._send(404 if file is None else 200, file or b"")

    def do_POST(self):
        token, method = re.fullmatch(r"/bot([^/]*)/(\w+)", self.path).groups()
        try:
            answer = self.api.serve(token, method, self._values())
        except Refusal as refusal:
            answer = refusal.answer
        if method == "sendMessage":
            delay, self.api.next_receipt_delay = self.api.next_receipt_delay, 0
            time.sleep(delay)
        if answer == HANG:
            self.rfile.read(1)
        if answer in (CUT, HANG):
            self.close_connection = True
        else:
            self._send(answer.get("error_code", 200), json.dumps(answer).encode())

    def _values(self):
        body, kind = self.rfile.read(int(self.headers["Content-Length"])), self.headers["Content-Type"]
        if kind == "application/json":
            return json.loads(body)
        parts = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload()
        return {p.get_param("name", header="content-disposition"): p.get_payload(decode=True) for p in parts}

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
