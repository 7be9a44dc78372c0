"""Who is obeyed: sorts what comes in by its sender and its age, and passes it on."""

import contextlib

from django.utils.translation import gettext as _

from channels_bridge import sentences
from channels_bridge.chat import pairing
from channels_bridge.chat.background import start_in_turn
from channels_bridge.chat.chat import Chat
from channels_bridge.chat.commands import find_command, split_command
from channels_bridge.chat.conversation import on_text
from channels_bridge.chat.errors import ChatError
from channels_bridge.chat.incoming import Message, PlaceChanged, Tap, Toast, Update
from channels_bridge.chat.people import People
from channels_bridge.chat.taps import on_tap
from channels_bridge.chat.transport import Transport
from channels_bridge.chat.voice_notes import VoiceNotes
from channels_bridge.safety.freshness import Arrival, ChatArrivals
from channels_bridge.safety.stopwatch import Stopwatch
from guard.live.gate import Gate


class Inbox:
    def __init__(self, gate: Gate, transport: Transport, people: People, uptime: Stopwatch) -> None:
        self._gate, self._transport, self._people = gate, transport, people
        self.arrivals = ChatArrivals(gate, transport.name, uptime)
        self._voice_notes = VoiceNotes(gate, people.is_paired)

    async def receive(self, update: Update, fetched: Stopwatch, piled_up: bool) -> None:
        """`piled_up` says that it came while JMAX was not listening."""
        await self._people.refresh()
        if isinstance(update, PlaceChanged):
            for there in self._people.chats.values():
                if there.person.place == update.place:
                    there.outbox.try_now()
            return
        chat = await self._people.chat_of(update.sender)
        if chat and chat.fault:
            chat.outbox.try_now()
        least_age = update.least_age + fetched.seconds
        arrival = self.arrivals.of(least_age, piled_up)
        if isinstance(update, Tap):
            if chat and not update.data:
                await chat.outbox.receipt()
                update = self._transport.read_again(update)
            # A yes waits for a save, and must hold up no other tap.
            await start_in_turn(self._gate, self._on_tap(chat, update, arrival))
        else:
            await self._on_message(chat, update, arrival, self.arrivals.predates_server(least_age))

    async def _on_message(self, chat: Chat | None, message: Message, arrival: Arrival, old: bool) -> None:
        command, rest = split_command(message.text)
        known, refusal = find_command(command), ""
        if old and not (known and known.timeless):
            refusal = _("That was sent before JMAX started, so it did nothing. Send it again if you mean it.")
        elif message.second_hand:
            refusal = _("Nothing changed: JMAX takes no orders from a forwarded message.")
        if chat and not known and message.replies_to is not None and not chat.topics.of(message.replies_to):
            await chat.outbox.receipt()
        if chat is None:
            has_code = bool(rest) if command == "start" else not command and pairing.looks_like_code(rest)
            if has_code and not refusal:
                await self._people.pair(message.sender, rest)
            else:
                self._people.tell_stranger(message.sender, refusal or not_paired())
        elif refusal:
            chat.tell(f"{refusal} {sentences.switch_state(self._gate)}")
        elif message.voice:
            self._voice_notes.receive(chat, message, message.voice, arrival)
        else:
            await on_text(self._gate, chat, message, arrival)

    async def _on_tap(self, chat: Chat | None, tap: Tap, arrival: Arrival) -> None:
        toast = await on_tap(self._gate, chat, tap, arrival) if chat else Toast(not_paired())
        if self._transport.has_toasts:
            # It is gone in a moment, so it is not tried again.
            with contextlib.suppress(ChatError):
                await self._transport.toast(tap, toast.text)
        elif chat is None:
            self._people.tell_stranger(tap.sender, toast.text)
        elif not toast.repeats:
            chat.tell(toast.text)


def not_paired() -> str:
    return _("You are not paired with this bot. Its owner can give you a code to send here.")
