"""One paired person's chat, kept in step with the prompts. A card is drawn when its turn to be sent comes."""

import contextlib
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from weakref import WeakSet

from django.utils import timezone

from channels_bridge.telegram import cards
from channels_bridge.telegram.api import Bot, BotError, bot_id
from channels_bridge.telegram.open_cards import OpenCards
from channels_bridge.telegram.outbox import Outbox, Rank
from channels_bridge.telegram.updates import Tap
from guard.live.prompts import Prompt

NAME = "telegram"
MOST_UNSENT_NOTES = 100
MOST_REMEMBERED_MESSAGES = 1_000
# A note that goes out later than this says when it was written.
STALE_NOTE_SECONDS = 30


@dataclass(eq=False)
class _Note:
    text: str
    written: datetime = field(default_factory=timezone.localtime)

    def __str__(self) -> str:
        stale = (timezone.now() - self.written).total_seconds() > STALE_NOTE_SECONDS
        return cards.shortened(f"[{self.written:%H:%M}] " * stale + self.text, cards.LONGEST_MESSAGE)


class Chat:
    def __init__(self, bot: Bot, chat_id: int, name: str, changed: Callable[[], None]) -> None:
        self.bot, self.id, self.name = bot, chat_id, name
        self.outbox = Outbox(self.set_fault)
        self.fault: BotError | None = None
        # What each of the bot's messages is about, for whoever replies to it.
        self.subjects: OrderedDict[int, str] = OrderedDict()
        # What a voice note that replies to nothing is about: JMAX's question, while that is its last word.
        self.open_question = ""
        self.seen_whole: WeakSet[Prompt] = WeakSet()
        self._changed = changed
        self._cards: dict[int, Prompt] = {}
        self._notes: deque[_Note] = deque(maxlen=MOST_UNSENT_NOTES)
        self._record = OpenCards(bot_id(bot.token), chat_id)
        self._left_over: dict[int, cards.Text] = {}

    async def run(self) -> None:
        self._left_over = await self._record.left_over()
        for message_id, text in self._left_over.items():
            self.outbox.put(message_id, Rank.ORDINARY, partial(self._end_card, message_id, text))
        await self.outbox.run()

    def set_fault(self, fault: BotError | None) -> None:
        self.fault = fault
        self._changed()

    async def _send(self, text: cards.Text, subject: str = "", **options: object) -> int:
        sent = await self.bot.call("sendMessage", chat_id=self.id, **text.as_message(), **options)
        message_id = int(sent["message_id"])
        if subject:
            self._remember(message_id, subject)
        return message_id

    def _remember(self, message_id: int, subject: str) -> None:
        self.subjects[message_id] = subject
        if len(self.subjects) > MOST_REMEMBERED_MESSAGES:
            self.subjects.popitem(last=False)

    # Notes

    def tell(self, text: str) -> None:
        self._notes.append(_Note(text))
        self.outbox.put("notes", Rank.AWAITED, self._send_notes)

    async def _send_notes(self) -> None:
        """As many as fit in one message, so that the chat is never long behind the switch."""
        batch: list[_Note] = []
        text = ""
        for note in self._notes:
            joined = f"{text}\n\n{note}" if batch else str(note)
            if cards.units(joined) > cards.LONGEST_MESSAGE:
                break
            batch, text = [*batch, note], joined
        try:
            await self._send(cards.Text(text))
        except BotError as error:
            if not error.permanent:
                batch = []
            raise
        finally:
            for note in batch:
                with contextlib.suppress(ValueError):
                    self._notes.remove(note)
            if self._notes:
                self.outbox.put("notes", Rank.AWAITED, self._send_notes)

    def ask(self, text: str, subject: str) -> None:
        """A question that the next voice note answers."""

        async def send() -> None:
            await self._send(cards.Text(cards.shortened(text, cards.LONGEST_MESSAGE)), subject)
            self.open_question = subject

        self.outbox.put(("question", subject), Rank.AWAITED, send)

    # Cards

    def show(self, prompt: Prompt, rank: Rank = Rank.ORDINARY) -> None:
        if not prompt.ending:
            self.outbox.put(prompt, Rank.VITAL if prompt.vital else rank, partial(self._send_card, prompt))

    def redraw(self, prompt: Prompt, rank: Rank = Rank.ORDINARY) -> None:
        if prompt.ending:
            self.outbox.drop(prompt)
            self.outbox.drop(("whole", prompt))
        rank = min(rank, Rank.AWAITED) if prompt.vital else rank
        for message_id in [message_id for message_id, shown in self._cards.items() if shown is prompt]:
            self.outbox.put(message_id, rank, partial(self._edit_card, message_id, prompt))

    def adopt(self, message_id: int, prompt: Prompt) -> None:
        """A card that was tapped is in the chat, even if Telegram's receipt for it was lost."""
        self._cards[message_id] = prompt
        self._remember(message_id, prompt.id)
        if not cards.card_text(prompt).cut:
            self.seen_whole.add(prompt)

    def expire(self, tap: Tap) -> None:
        """Its prompt is unknown. Where the activity log has told its end, that stands."""
        text = self._left_over.get(tap.message_id)
        text = text or cards.ended_copy(tap.text, tap.entities, cards.ending_line(None))
        self.outbox.put(tap.message_id, Rank.AWAITED, partial(self._end_card, tap.message_id, text))

    def show_whole(self, prompt: Prompt) -> None:
        async def send() -> None:
            await self.bot.send_text_file(self.id, f"jmax-{prompt.id}.txt", cards.whole_text(prompt))
            self.seen_whole.add(prompt)
            self.redraw(prompt, Rank.AWAITED)

        self.outbox.put(("whole", prompt), Rank.AWAITED, send)

    def _draw(self, prompt: Prompt) -> tuple[cards.Text, dict[str, object]]:
        text = cards.card_text(prompt)
        return text, cards.keyboard(prompt, not text.cut or prompt in self.seen_whole)

    async def _send_card(self, prompt: Prompt) -> None:
        version = prompt.version
        text, keyboard = self._draw(prompt)
        self.open_question = ""
        message_id = await self._send(text, prompt.id, reply_markup=keyboard)
        self._cards[message_id] = prompt
        prompt.shown_on.add(NAME)
        if not text.cut:
            self.seen_whole.add(prompt)
        if prompt.version != version:
            self.redraw(prompt)
        await self._record.add(message_id, prompt.entry_id, text)

    async def _edit_card(self, message_id: int, prompt: Prompt) -> None:
        if prompt.ending:
            await self._end_card(message_id, cards.card_text(prompt))
        else:
            await self._edit(message_id, *self._draw(prompt))

    async def _end_card(self, message_id: int, text: cards.Text) -> None:
        await self._edit(message_id, text, {"inline_keyboard": []})
        self._cards.pop(message_id, None)
        await self._record.remove(message_id)

    async def _edit(self, message_id: int, text: cards.Text, keyboard: dict[str, object]) -> None:
        try:
            place = {"chat_id": self.id, "message_id": message_id}
            await self.bot.call("editMessageText", **place, **text.as_message(), reply_markup=keyboard)
        except BotError as error:
            # It reads like that already, or its reader has deleted it.
            if not error.permanent:
                raise
