"""Voice notes go the same way as the dashboard's push-to-talk."""

import asyncio
from collections.abc import Awaitable, Callable

from django.utils.translation import gettext as _

from channels_bridge.chat.chat import Chat
from channels_bridge.chat.commands import show_waiting
from channels_bridge.chat.errors import ChatError
from channels_bridge.chat.incoming import Message, VoiceNote
from channels_bridge.safety.freshness import Arrival
from channels_bridge.voice import channel as voice
from channels_bridge.voice.audio import LONGEST_CLIP_SECONDS, too_long
from channels_bridge.voice.dialogue import Turn
from channels_bridge.voice.errors import VoiceError
from channels_bridge.voice.listener import Heard
from guard.live.case import safe_text
from guard.live.gate import Gate
from guard.live.prompts import Actor


class VoiceNotes:
    def __init__(self, gate: Gate, still_paired: Callable[[Chat], Awaitable[bool]]) -> None:
        self._gate, self._still_paired = gate, still_paired
        # In the order spoken, however long each takes to download.
        self._in_order = asyncio.Lock()

    def receive(self, chat: Chat, message: Message, note: VoiceNote, arrival: Arrival) -> None:
        """What it is about is settled now. The slow part runs apart, so that no tap waits for it."""
        subject, number = chat.topics.of(message.replies_to), chat.topics.next_turn()
        turn = Turn(
            Actor.owner(chat.person.name, voice.NAME),
            subject,
            arrival,
            chat.cards.shown(self._gate.prompts.find(subject)),
            chosen=message.replies_to is not None,
        )
        self._gate.spawn(self._answer(chat, note, turn, number))

    async def _answer(self, chat: Chat, note: VoiceNote, turn: Turn, number: int) -> None:
        recognizer = voice.channel.recognizer
        try:
            async with self._in_order:
                if note.seconds > LONGEST_CLIP_SECONDS:
                    raise too_long()
                heard = await recognizer.hear(await chat.transport.download(note))
                if await self._still_paired(chat):
                    await self._act(chat, heard, turn, number)
        except ChatError as error:
            chat.tell(
                _("Nothing changed: that voice note could not be fetched (%(cause)s).") % {"cause": error}
            )
        except VoiceError as error:
            chat.tell(str(error))
            if recognizer.fetching:
                await recognizer.finish_loading()
                chat.tell(recognizer.state)

    async def _act(self, chat: Chat, heard: Heard, turn: Turn, number: int) -> None:
        reply = await voice.channel.dialogue.respond(heard, turn)
        lines = [_("Heard: “%(text)s”") % {"text": safe_text(heard.text)} if heard.text else "", reply.text]
        if reply.offer_prompts:
            lines.append(_("Send your voice note as a reply to its card."))
        text = "\n".join(filter(None, lines))
        if reply.subject and not reply.offer_prompts:
            chat.ask(text, reply.subject, turn=number)
        else:
            chat.tell(text)
        if reply.offer_prompts:
            show_waiting(self._gate, chat)
