"""What a phrase does, and what JMAX says back. The dashboard and Telegram's voice notes share it."""

import math
import secrets
import time
from dataclasses import dataclass, field

from django.conf import settings
from django.utils.translation import gettext as _

from channels_bridge import overview, sentences
from channels_bridge.safety import freshness
from channels_bridge.safety.answering import Shown, give_answer, why_no_yes
from channels_bridge.voice.choosing import LETS_THROUGH
from channels_bridge.voice.listener import Heard
from channels_bridge.voice.phrases import Intent, flight_seconds, interpret
from guard.live import braking
from guard.live.gate import LONGEST_FLIGHT_SECONDS, Gate
from guard.live.prompts import Actor
from guard.wording.times import duration

CONFIRM_WITHIN_SECONDS = 60
# For this long after it expired, an answer may still be meant for a read-back.
REMEMBERED_SECONDS = 300
# How the subjects of the two read-backs start.
_SWITCH_QUESTION, _RESUME_QUESTION = "switch-", "resume-"
# How the subject of a chat's undo preview starts. No phrase answers one.
UNDO_QUESTION = "undo-"


@dataclass(frozen=True)
class Turn:
    """The circumstances in which something was said."""

    actor: Actor
    # The id of the prompt that was read out or replied to, or the `subject` of JMAX's last reply, or "".
    subject: str
    arrival: freshness.Arrival
    # Of the prompt that is the subject.
    shown: Shown
    arrived: float = field(default_factory=time.monotonic)
    # The speaker pointed at the subject, by replying to its message.
    chosen: bool = False


@dataclass(frozen=True)
class Reply:
    text: str
    # What the next phrase will be about.
    subject: str = ""
    # The speaker has yet to choose a prompt. Each channel has its own way to offer them.
    offer_prompts: bool = False


@dataclass(frozen=True)
class _ReadBack:
    """A request to switch on or to resume that waits for its confirmation."""

    actor: Actor
    revision: int
    deadline: float
    # Of the flight.
    seconds: int | None


def intent_of(heard: Heard, language: str) -> Intent:
    intent = interpret(heard.text, language)
    return Intent.UNCLEAR if intent in LETS_THROUGH and not heard.sure else intent


def _unchanged(intent: Intent, state: str) -> Reply:
    """For a read-back that was refused, or is no longer open."""
    text = _("Nothing changed.") + " " + state
    return Reply(text if intent is Intent.NO else _("That question has expired.") + " " + text)


class Dialogue:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._read_back: dict[str, _ReadBack] = {}

    async def respond(self, heard: Heard, turn: Turn) -> Reply:
        intent = intent_of(heard, settings.LANGUAGE_CODE)
        # Whatever is said next settles a read-back, so that a later "confirm" cannot belong to it.
        request = self._read_back.pop(turn.subject, None)
        overtaken = self._forget_question(turn.actor) > turn.arrived - REMEMBERED_SECONDS
        # Only an answer keeps a prompt as the subject. After any other phrase, even one that was not
        # understood, "confirm" may be meant for that phrase.
        match intent:
            case Intent.SWITCH_OFF:
                self._gate.turn_off(turn.actor)
                return Reply(sentences.switch_state(self._gate))
            case Intent.SWITCH_ON:
                return self._ask_to_switch_on(
                    turn, turn.arrival.revision, flight_seconds(heard.text, settings.LANGUAGE_CODE)
                )
            case Intent.PAUSE | Intent.STOP:
                (braking.pause if intent is Intent.PAUSE else braking.stop)(self._gate, turn.actor)
                return Reply(f"{sentences.brake_state(self._gate)} {braking.not_interrupted_sentence()}")
            case Intent.RESUME:
                return self._ask_to_resume(turn, turn.arrival.brake_revision)
            case Intent.STATUS:
                text, _sessions = await overview.status(self._gate)
                return Reply(text)
            case Intent.NEXT:
                return Reply(sentences.waiting_count(self._gate), turn.subject, offer_prompts=True)
            case Intent.UNCLEAR if not heard.text:
                return Reply(_("I heard no speech, so nothing changed."))
            case Intent.UNCLEAR:
                return Reply(_("That was not clear, so nothing changed."))
        if request and (request.actor != turn.actor or turn.arrived > request.deadline):
            request = None
        if turn.subject.startswith(_RESUME_QUESTION):
            return self._settle_resume(intent, turn, request)
        if turn.subject.startswith(_SWITCH_QUESTION):
            return await self._settle_switch(intent, turn, request)
        if turn.subject.startswith(UNDO_QUESTION):
            return Reply(sentences.undo_needs_its_button())
        if overtaken and not turn.chosen:
            return Reply(
                _(
                    "Nothing changed: something else came after my question, so I cannot tell which "
                    "you mean. Ask again, or choose a prompt."
                )
            )
        return await self._answer(intent, turn)

    def _forget_question(self, actor: Actor) -> float:
        """A speaker has one at a time, of either kind. Returns its deadline."""
        own = [subject for subject, request in self._read_back.items() if request.actor == actor]
        return max((self._read_back.pop(subject).deadline for subject in own), default=-math.inf)

    def _open_question(self, kind: str, actor: Actor, revision: int, seconds: int | None = None) -> str:
        subject, deadline = kind + secrets.token_hex(8), time.monotonic() + CONFIRM_WITHIN_SECONDS
        self._read_back[subject] = _ReadBack(actor, revision, deadline, seconds)
        return subject

    def _ask_to_resume(self, turn: Turn, revision: int) -> Reply:
        state = sentences.brake_state(self._gate)
        if not sentences.is_braked(self._gate):
            return Reply(state)
        if refusal := turn.arrival.too_late_to_resume:
            return Reply(refusal)
        subject = self._open_question(_RESUME_QUESTION, turn.actor, revision)
        return Reply(state + " " + _("Resume everything? To do it, say “confirm”."), subject)

    def _settle_resume(self, intent: Intent, turn: Turn, request: _ReadBack | None) -> Reply:
        if intent is Intent.NO or request is None:
            return _unchanged(intent, sentences.brake_state(self._gate))
        if intent is Intent.YES:
            return self._ask_to_resume(turn, request.revision)
        refusal = freshness.resume(self._gate, turn.actor, turn.arrival, request.revision)
        return Reply(refusal or sentences.resumed(self._gate))

    def _ask_to_switch_on(self, turn: Turn, revision: int, seconds: int | None) -> Reply:
        if refusal := turn.arrival.too_late_to_switch_on:
            return Reply(refusal)
        if self._gate.switch.is_on and not seconds:
            return Reply(sentences.switch_state(self._gate))
        if seconds and seconds > LONGEST_FLIGHT_SECONDS:
            return Reply(_("A timed flight lasts at most seven days."))
        subject = self._open_question(_SWITCH_QUESTION, turn.actor, revision, seconds)
        if seconds:
            question = _("Turn autopilot on for %(duration)s? To do it, say “confirm”.")
            return Reply(question % {"duration": duration(seconds)}, subject)
        return Reply(_("Turn autopilot on? To do it, say “confirm”."), subject)

    async def _settle_switch(self, intent: Intent, turn: Turn, request: _ReadBack | None) -> Reply:
        if intent is Intent.NO or request is None:
            return _unchanged(intent, sentences.switch_state(self._gate))
        if intent is Intent.YES:
            return self._ask_to_switch_on(turn, request.revision, request.seconds)
        refusal = await freshness.switch_on(
            self._gate, turn.actor, turn.arrival, request.revision, request.seconds
        )
        return Reply(refusal or sentences.switch_state(self._gate))

    async def _answer(self, intent: Intent, turn: Turn) -> Reply:
        if not turn.subject:
            if not sentences.open_prompts(self._gate):
                return Reply(sentences.waiting_count(self._gate))
            question = _("Which prompt do you mean?") + " " + sentences.waiting_count(self._gate)
            return Reply(question, offer_prompts=True)
        prompt, approve = self._gate.prompts.find(turn.subject), intent is not Intent.NO
        if prompt and approve and not prompt.claimed:
            if refusal := why_no_yes(prompt, turn.shown):
                return Reply(refusal, prompt.id)
            if prompt.vital and intent is not Intent.CONFIRM:
                return Reply(prompt.message + " " + _("To allow it, say “confirm”."), prompt.id)
        return Reply(await give_answer(self._gate, turn.subject, approve, turn.actor, turn.shown))
