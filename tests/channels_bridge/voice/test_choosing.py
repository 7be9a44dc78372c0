"""From the model's guesses to a request. Real speech is in test_speech."""

import pytest

from channels_bridge.voice.choosing import LETS_THROUGH, Guess, choose
from channels_bridge.voice.dialogue import intent_of
from channels_bridge.voice.listener import Heard
from channels_bridge.voice.phrases import LANGUAGES, Intent, expressions, interpret
from channels_bridge.voice.sounds import respelled, sound_of


def understood(guesses, scores=None, language="es"):
    guesses = [Guess(*guess) for guess in (*guesses.items(), ("…", -9))]
    return intent_of(Heard(*choose(guesses, lambda text: (scores or {}).get(text, -30), language)), language)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("C.", "Sí."),
        ("Aslo", "Hazlo."),
        ("Bale, grasias", "Vale, gracias."),
        ("De ten todo", "Detén todo."),
        ("Rean uda", "Reanuda."),
        *(
            (other, other)
            for other in ("Así.", "Sí, y", "Sino.", "Valle.", "Novale", "Lo confirmo", "Ce", "")
        ),
    ],
)
def test_a_spelling_counts_only_if_it_sounds_exactly_the_same(written, said):
    assert respelled(written, "es") == said


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_two_requests_sound_the_same_and_a_negation_survives_being_run_together(language):
    by_sound = {}
    for expression in expressions(language):
        intent = interpret(expression, language)
        assert by_sound.setdefault(sound_of(expression, language), intent) is intent
        if intent in LETS_THROUGH:
            for text in (f"no{expression}", f"{expression}no"):
                assert interpret(respelled(text, language), language) not in LETS_THROUGH


def test_wordings_of_one_request_add_up():
    yeses = dict.fromkeys(("Sí.", "Si.", "C.", "Sí. Sí.", "¡Sí!"), -2.05)
    assert understood({"Se.": -2.0, **yeses}) is Intent.YES


@pytest.mark.parametrize(
    "guesses",
    [
        {"Confirmo.": -0.7, "Conforme.": -1.2},
        {"Confirmo.": -0.7, "No confirmo.": -2.0},
        {"Conforme.": -0.7, "Confirmo.": -0.8},
        {"Vale.": -2.8, "Ale.": -6},
        {"Activa el piloto.": -0.7, "Desactiva el piloto.": -1.2},
        {"Activa el piloto 13 minutos.": -0.7, "Activa el piloto 30 minutos.": -1.2},
    ],
)
def test_what_lets_through_must_be_likely_and_well_ahead(guesses):
    assert understood(guesses) is Intent.UNCLEAR


def test_an_approval_is_never_looked_for():
    assert understood({"Confirnos.": -3}, {"Confirmo.": -0.1}) is Intent.UNCLEAR


def test_another_request_is_found_by_its_sound_if_the_audio_bears_it_out():
    assert understood({"Para tomo.": -1}, {"Para todo.": -4}) is Intent.STOP
    assert understood({"Para tomo.": -1}, {"Para todo.": -7}) is Intent.UNCLEAR
    assert understood({"Para tomo.": -1, "Pausa todo.": -4.2}, {"Para todo.": -4}) is Intent.UNCLEAR
    assert understood({"Buenos días.": -1}, {"Para todo.": -1}) is Intent.UNCLEAR


def test_a_word_of_a_longer_phrase_is_no_request():
    assert understood({"No sé.": -1, "No.": -1.5}) is Intent.UNCLEAR
