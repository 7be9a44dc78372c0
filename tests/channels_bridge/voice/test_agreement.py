"""From two models' guesses to a request. Real speech is in test_models."""

import pytest

from channels_bridge.voice.agreement import choose_together
from channels_bridge.voice.choosing import Guess
from channels_bridge.voice.dialogue import intent_of
from channels_bridge.voice.listener import Heard
from channels_bridge.voice.phrases import Intent


class Hearing:
    def __init__(self, scores):
        self.guesses = [Guess(*guess) for guess in (*scores.items(), ("…", -12))] if scores else []

    def score(self, text):
        return -14


def understood(one, other):
    intents = {
        intent_of(Heard(*choose_together([Hearing(scores) for scores in pair], "es")), "es")
        for pair in ((one, other), (other, one))
    }
    (intent,) = intents
    return intent


@pytest.mark.parametrize(
    ("one", "other", "intent"),
    [
        ({"Sí.": -0.3, "Di.": -3}, {"Sí.": 0}, Intent.YES),
        ({"Conforme.": -1, "Confirmo.": -1.5}, {"Confirmo.": 0}, Intent.CONFIRM),
        ({"Adelante.": -0.5, "Delante.": -2}, {"Adelante.": -0.5, "Andante.": -2}, Intent.YES),
        ({"Reanuda.": -0.2}, {"Realmente.": 0}, Intent.RESUME),
        ({"Pasa.": -1, "Pausa.": -2}, {"Causa.": -1, "Pausa.": -2}, Intent.PAUSE),
    ],
)
def test_one_model_makes_up_for_the_others_doubt(one, other, intent):
    assert understood(one, other) is intent


@pytest.mark.parametrize(
    ("one", "other"),
    [
        # One of them clearly heard something else.
        ({"Confirmo.": 0}, {"Conforme.": -0.1, "Confirmo.": -3}),
        ({"Activa el piloto 13 minutos.": 0}, {"Activa el piloto 30 minutos.": 0}),
        # One of them skipped a word.
        ({"Confirmo.": 0}, {"No confirmo.": -0.6, "Confirmo.": -0.9}),
        ({"Adelante.": 0}, {"Adelante, no.": -0.6, "Adelante.": -0.9}),
        # A short word needs more, and one syllable most.
        ({"Vale.": -0.1, "Valle.": -3}, {"Vale.": -0.1, "Vaya.": -3}),
        ({"Sí.": -0.4, "Sin.": -1.4}, {"Sí.": 0}),
        # One of them gave up on a long speech.
        ({"Confirmo.": 0}, {}),
    ],
)
def test_an_approval_needs_both(one, other):
    assert understood(one, other) is Intent.UNCLEAR


def test_a_request_that_neither_heard_well_is_not_taken_and_both_texts_are_shown():
    hearings = [Hearing({"Asno.": -1, "No.": -4}), Hearing({"Hazno.": 0})]
    assert choose_together(hearings, "es") == ("Asno. / Hazno.", False)


def test_a_yeah_approves_nothing_and_casts_no_doubt_on_a_yes():
    def heard(scores):
        return intent_of(Heard(*choose_together([Hearing(scores)] * 2, "en")), "en")

    assert heard({"Yes.": -0.2, "Yeah.": -1.8}) is Intent.YES
    assert heard({"Yes.": -0.2, "Less.": -1.8}) is heard({"Yeah.": 0}) is Intent.UNCLEAR
    assert heard({"Yeah.": 0, "Yes.": -6}) is Intent.UNCLEAR
