"""Chooses what was said, given how likely the model finds each wording. Scores are natural logarithms."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from channels_bridge.voice.phrases import Intent, flight_seconds, interpret, words_of
from channels_bridge.voice.sounds import respelled, sound_of, sounding_like

# Never looked for, nor taken on a doubt: the model has to offer them itself, well ahead of the rest.
LETS_THROUGH = (Intent.YES, Intent.CONFIRM, Intent.SWITCH_ON)
LEAST_SCORE, LEAST_LEAD = -2.0, 1.5
# The others are also taken this far behind a wording that asks for nothing, if no other request is near.
MOST_BEHIND, LEAD_OVER_A_REQUEST = 4.0, 1.0
# Telling the state changes nothing, so a wrong guess costs nothing.
MOST_BEHIND_FOR_STATUS = 8.0
MOST_SCORED = 2


@dataclass(frozen=True)
class Guess:
    text: str
    score: float


@dataclass(frozen=True)
class Meaning:
    """All the wordings that ask for the same, or that sound the same."""

    text: str
    intent: Intent
    score: float


def _said_once(text: str) -> str:
    """Whisper often writes a short phrase twice."""
    return re.sub(r"^(.+[.!?]) \1$", r"\1", text)


def meanings(guesses: Sequence[Guess], language: str) -> list[Meaning]:
    """The likeliest first."""
    groups: dict[tuple[Intent, object], list[Guess]] = defaultdict(list)
    for guess in guesses:
        text = respelled(_said_once(guess.text), language)
        intent = interpret(text, language)
        detail = sound_of(text, language) if intent is Intent.UNCLEAR else flight_seconds(text, language)
        groups[intent, detail].append(Guess(text, guess.score))
    found = (
        Meaning(group[0].text, intent, math.log(sum(math.exp(guess.score) for guess in group)))
        for (intent, _detail), group in groups.items()
    )
    return sorted(found, key=lambda meaning: -meaning.score)


def _worth_scoring(guesses: Sequence[Guess], language: str) -> list[str]:
    """The nearest expression for each request that the model did not offer."""
    texts = [_said_once(guess.text) for guess in guesses]
    left_out = {Intent.UNCLEAR, *LETS_THROUGH, *(each.intent for each in meanings(guesses, language))}
    nearest: dict[Intent, str] = {}
    for phrase in sounding_like(texts, language):
        if (intent := interpret(phrase, language)) not in left_out:
            nearest.setdefault(intent, phrase)
    return list(nearest.values())[:MOST_SCORED]


def choose(guesses: Sequence[Guess], score: Callable[[str], float], language: str) -> tuple[str, bool]:
    """The text, and whether it is sure. `score` weighs against the audio a text that is not in `guesses`."""
    first, *others = meanings(guesses, language)
    if first.intent is not Intent.UNCLEAR:
        # What the search dropped was about as likely as its last guess, at most.
        rival = max([guesses[-1].score, *(other.score for other in others)])
        return first.text, first.score >= LEAST_SCORE and first.score - rival >= LEAST_LEAD
    scored = [Guess(phrase, score(phrase)) for phrase in _worth_scoring(guesses, language)]
    requests = [each for each in meanings([*guesses, *scored], language) if each.intent is not Intent.UNCLEAR]
    if requests and requests[0].intent not in LETS_THROUGH:
        best, *rest = requests
        alone = all(best.score - other.score >= LEAD_OVER_A_REQUEST for other in rest)
        # "No sé" is not a misheard "no": the model heard that word, and more.
        part = set(words_of(best.text)) < set(words_of(first.text))
        allowed = MOST_BEHIND_FOR_STATUS if best.intent is Intent.STATUS else MOST_BEHIND
        if alone and not part and first.score - best.score <= allowed:
            return best.text, False
    return first.text, False
