"""What a paired person's taps, commands and replies do."""

import contextlib
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from channels_bridge import sentences
from channels_bridge.telegram import cards
from channels_bridge.telegram.api import Bot, BotError
from channels_bridge.telegram.chat import NAME, Chat
from channels_bridge.telegram.durations import parse_duration
from channels_bridge.telegram.outbox import Rank
from channels_bridge.telegram.updates import Message, Tap
from channels_bridge.voice.phrases import LANGUAGES, Intent, interpret, words_of
from guard.live.gate import Gate, SwitchRefused
from guard.live.prompts import Actor
from guard.live.sentences import ending_sentence, late_answer_sentence

LONGEST_TOAST = 200
MOST_CARDS_AGAIN = 5
_ON, _OFF = ("on", "encender", "activar"), ("off", "apagar", "desactivar")


@dataclass(frozen=True)
class Arrival:
    """How a message reached JMAX."""

    # It was not held up by an outage, and the switch has not been turned off elsewhere since it was sent.
    timely: bool
    revision: int


def split_command(text: str) -> tuple[str, str]:
    """`/Piloto@my_bot on` is ("piloto", "on"). What is no command has "" for a name."""
    first, *rest = text.split(None, 1) or [""]
    return (first[1:].partition("@")[0].lower(), "".join(rest)) if first.startswith("/") else ("", text)


def menu() -> list[dict[str, str]]:
    commands = {
        pgettext("bot command", "autopilot"): _("on, on 30m, or off"),
        pgettext("bot command", "status"): _("The switch, and how many prompts wait"),
        pgettext("bot command", "pending"): _("Send the waiting prompts again"),
    }
    return [{"command": name, "description": description} for name, description in commands.items()]


def help_text() -> str:
    return _(
        "/autopilot on, /autopilot on 30m, /autopilot off\n/status\n/pending\n\n"
        "Answer a prompt with its buttons, or reply to it with a voice note. "
        "A written reply is a no, and the agent reads it."
    )


async def acknowledge(bot: Bot, tap: Tap, text: str) -> None:
    """Only stops the button's spinner, so nothing waits for it and it is not tried again."""
    with contextlib.suppress(BotError):
        toast = cards.shortened(text, LONGEST_TOAST)
        await bot.call("answerCallbackQuery", callback_query_id=tap.id, text=toast)


def _might_mean_yes(text: str) -> bool:
    """Such as "yes, but be careful", "ok" or 👍, which must not be taken for a no with a note."""
    words = words_of(text)
    openings = (" ".join(words[:count]) for count in (1, 2))
    return words[:1] in ((), ("ok",), ("okay",)) or any(
        interpret(opening, language) in (Intent.YES, Intent.CONFIRM)
        for opening in openings
        for language in LANGUAGES
    )


class Conversation:
    def __init__(self, gate: Gate, chat: Chat) -> None:
        self._gate, self._chat = gate, chat
        self._owner = Actor.owner(chat.name, NAME)

    async def on_tap(self, tap: Tap) -> str:
        """Returns what to tell the person who tapped."""
        choice, _colon, prompt_id = tap.data.partition(":")
        prompt = self._gate.prompts.find(prompt_id)
        if prompt is None:
            self._chat.expire(tap)
            return late_answer_sentence(None)
        self._chat.adopt(tap.message_id, prompt)
        if not prompt.claimed:
            if choice == cards.SHOW_ALL:
                self._chat.show_whole(prompt)
                return _("The whole text comes as a file. Then this card gets its yes button.")
            if choice != cards.NO and not (choice == cards.YES and prompt in self._chat.seen_whole):
                return sentences.not_shown_whole()
        first = await self._gate.answer(prompt.id, choice == cards.YES, self._owner)
        self._chat.redraw(prompt, Rank.AWAITED)
        return ending_sentence(prompt) if first else late_answer_sentence(prompt)

    async def on_text(self, message: Message, arrival: Arrival) -> None:
        command, rest = split_command(message.text)
        match command:
            case "piloto" | "autopilot":
                await self._work_switch(rest, arrival)
            case "estado" | "status":
                self._chat.tell(sentences.status(self._gate))
            case "pendientes" | "pending":
                self._chat.tell(sentences.waiting_count(self._gate))
                self.show_waiting()
            case "" if message.text and message.replies_to is not None:
                await self._refuse_with_note(self._chat.subjects.get(message.replies_to, ""), message.text)
            case _:
                self._chat.tell(help_text())

    def show_waiting(self) -> None:
        for prompt in sentences.open_prompts(self._gate)[:MOST_CARDS_AGAIN]:
            self._chat.show(prompt, Rank.AWAITED)

    async def _work_switch(self, arguments: str, arrival: Arrival) -> None:
        """A change is announced to every chat, so only a refusal is answered here."""
        verb, *length = arguments.lower().split() or [""]
        seconds = parse_duration(" ".join(length))
        if verb.rstrip(".!") in _OFF:
            if not self._gate.turn_off(self._owner):
                self._chat.tell(sentences.switch_state(self._gate))
        elif verb not in _ON or (length and seconds is None):
            usage = _("To change it: /autopilot on, /autopilot on 30m (or 1h, 4h…), /autopilot off")
            self._chat.tell(f"{sentences.switch_state(self._gate)}\n{usage}")
        elif not arrival.timely:
            self._chat.tell(sentences.delayed_switch_on())
        else:
            try:
                await self._gate.turn_on(self._owner, self._gate.switch.boot, arrival.revision, seconds)
            except SwitchRefused as refusal:
                self._chat.tell(str(refusal))

    async def _refuse_with_note(self, subject: str, text: str) -> None:
        prompt = self._gate.prompts.find(subject)
        if prompt is None:
            self._chat.tell(_("Nothing changed: the message that you replied to is no waiting prompt."))
        elif not prompt.claimed and _might_mean_yes(text):
            self._chat.tell(_("Nothing changed. To approve, tap the card's yes. To refuse, start with “no”."))
        elif await self._gate.answer(
            prompt.id, False, self._owner, "" if words_of(text) == ("no",) else text
        ):
            self._chat.redraw(prompt, Rank.AWAITED)
        else:
            self._chat.tell(late_answer_sentence(prompt))
