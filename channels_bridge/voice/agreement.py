"""Chooses what was said from two models' hearings. Scores are natural logarithms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from channels_bridge.voice.choosing import LETS_THROUGH, Guess, choose, meanings
from channels_bridge.voice.phrases import Intent, flight_seconds, interpret, words_of
from channels_bridge.voice.sounds import sound_of

# A lead is how far a request is ahead of any other meaning. No more counts, since certainty can be wrong.
MOST_LEAD = 6.5
# What lets through needs this in both models together, and neither may have it further behind than this.
LEAST_LEAD, MOST_BEHIND = 2.0, 2.0
# One sound makes "vale" of "valle", and both models expect an answer. So a short word needs more.
SHORT_LETTERS, LEAST_LEAD_IF_SHORT = 4, 7.0
# In a word of one syllable, each must also lead by itself.
SYLLABLE_LETTERS, LEAST_LEAD_OF_EACH = 3, 1.5
# What lets nothing through is taken if one model is clear, or up to this far behind in both together.
MOST_BEHIND_IF_HARMLESS = 9.0
CANDIDATES_A_MODEL = 3
# It approves nothing, since the models also write it for a grunt. Behind a "yes", it is no rival.
_NO_RIVAL_OF_YES = ("yeah",)

_Request = tuple[Intent, int | None]


class Hearing(Protocol):
    # The likeliest first.
    guesses: list[Guess]

    def score(self, text: str) -> float:
        """Weighs against the audio a text that is not in `guesses`."""


@dataclass(frozen=True)
class _Candidate:
    text: str
    intent: Intent
    # By model.
    leads: tuple[float, ...]


def _request(text: str, language: str) -> _Request:
    return interpret(text, language), flight_seconds(text, language)


def _lead(text: str, hearing: Hearing, language: str) -> float:
    # What the search dropped was about as likely as its last guess, at most.
    rival, score, wanted = hearing.guesses[-1].score, None, _request(text, language)
    for meaning in meanings(hearing.guesses, language):
        if _request(meaning.text, language) == wanted:
            score = meaning.score
        elif score is None or not (wanted[0] is Intent.YES and words_of(meaning.text) == _NO_RIVAL_OF_YES):
            rival = max(rival, meaning.score)
    return min(MOST_LEAD, (hearing.score(text) if score is None else score) - rival)


def _best(texts: Iterable[str], hearings: Sequence[Hearing], language: str) -> _Candidate | None:
    """Among the texts that ask for something."""
    wordings: dict[_Request, str] = {}
    for text in texts:
        wordings.setdefault(_request(text, language), text)
    candidates = (
        _Candidate(text, intent, tuple(_lead(text, hearing, language) for hearing in hearings))
        for (intent, _seconds), text in wordings.items()
        if intent is not Intent.UNCLEAR
    )
    return max(candidates, key=lambda candidate: sum(candidate.leads), default=None)


def _is_sure(best: _Candidate, firsts: list[str], language: str) -> bool:
    # A model may skip a word, and the word may be "no".
    said = set(words_of(best.text))
    if any(said < set(words_of(text)) and interpret(text, language) is not best.intent for text in firsts):
        return False
    letters = len(sound_of(best.text, language))
    if letters <= SYLLABLE_LETTERS and min(best.leads) < LEAST_LEAD_OF_EACH:
        return False
    least = LEAST_LEAD_IF_SHORT if letters <= SHORT_LETTERS else LEAST_LEAD
    return sum(best.leads) >= least and min(best.leads) >= -MOST_BEHIND


def choose_together(hearings: Sequence[Hearing], language: str) -> tuple[str, bool]:
    """The text, and whether it is sure."""
    if not all(hearing.guesses for hearing in hearings):
        return next((hearing.guesses[0].text for hearing in hearings if hearing.guesses), ""), False
    firsts = [hearing.guesses[0].text for hearing in hearings]
    offered = (
        meaning.text
        for hearing in hearings
        for meaning in meanings(hearing.guesses, language)[:CANDIDATES_A_MODEL]
    )
    if (best := _best(offered, hearings, language)) and sum(best.leads) > 0:
        return best.text, _is_sure(best, firsts, language)
    alone = [choose(hearing.guesses, hearing.score, language)[0] for hearing in hearings]
    best = _best(
        (text for text in alone if interpret(text, language) not in LETS_THROUGH), hearings, language
    )
    if best and (max(best.leads) >= LEAST_LEAD or sum(best.leads) >= -MOST_BEHIND_IF_HARMLESS):
        return best.text, False
    # Each model's own text, which together ask for nothing where they disagree.
    return " / ".join(dict.fromkeys(firsts)), False
