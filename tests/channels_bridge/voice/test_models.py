"""Real speech through the real models, with no server."""

import math
from importlib import resources

import pytest

from channels_bridge.voice.audio import decode
from channels_bridge.voice.dialogue import intent_of
from channels_bridge.voice.listener import Listener
from channels_bridge.voice.phrases import LANGUAGES, Intent, words_of
from channels_bridge.voice.second_model import DEFAULT_SECOND_MODEL, chosen_name
from channels_bridge.voice.whisper import Whisper
from tests.channels_bridge.voice import speech
from tests.channels_bridge.voice.speech import say


@pytest.fixture(scope="module")
def whisper():
    return Whisper(speech.model_folder())


@pytest.fixture(scope="module")
def parakeet():
    folder = speech.second_model_folder()
    from channels_bridge.voice.parakeet import Parakeet

    return Parakeet(folder)


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_parakeet_hears_in_each_lead_in_what_it_is_said_to_hold(parakeet, language):
    from channels_bridge.voice.parakeet import LEAD_INS

    clip = resources.files("channels_bridge.voice").joinpath(f"lead_ins/{language}.ogg").read_bytes()
    hearing = parakeet.listen(decode(clip), language)
    best = hearing.guesses[0]
    assert words_of(best.text) == words_of(LEAD_INS[language])
    assert 0.5 < sum(math.exp(guess.score) for guess in hearing.guesses) <= 1.001
    assert hearing.score(best.text) == pytest.approx(best.score)
    assert best.score > hearing.score("No.") + 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("phrase", "language", "kind", "intent"),
    [
        ("yes", "en", "mp4", Intent.YES),
        ("sí", "es", "webm", Intent.YES),
        ("turn autopilot off", "en", "webm", Intent.SWITCH_OFF),
        ("pause everything", "en", "ogg", Intent.PAUSE),
        ("resume everything", "en", "ogg", Intent.RESUME),
        ("stop everything", "en", "ogg", Intent.STOP),
        ("pon todo en pausa", "es", "ogg", Intent.PAUSE),
        ("reanuda el trabajo", "es", "ogg", Intent.RESUME),
        ("para todo", "es", "ogg", Intent.STOP),
        ("estado", "es", "ogg", Intent.STATUS),
    ],
)
def test_requests_are_understood_by_whisper_alone_and_by_both(
    whisper, parakeet, phrase, language, kind, intent
):
    for listener in (Listener(whisper), Listener(whisper, parakeet)):
        heard = listener.hear(say(phrase, language, kind), language)
        assert intent_of(heard, language) is intent, heard


@pytest.mark.slow
@pytest.mark.parametrize(
    ("phrase", "language"), [("ti", "es"), ("valle", "es"), ("mess", "en"), ("guess", "en")]
)
def test_a_word_that_sounds_like_a_yes_is_none(whisper, parakeet, phrase, language):
    heard = Listener(whisper, parakeet).hear(say(phrase, language), language)
    assert heard.text and intent_of(heard, language) is not Intent.YES, heard


@pytest.mark.slow
def test_a_long_speech_is_shown_and_gets_no_second_hearing(whisper, parakeet):
    clip = say("Esta mañana he ido al mercado y he comprado fruta para toda la semana. " * 3, "es")
    assert parakeet.listen(decode(clip), "es").guesses == []
    heard = Listener(whisper, parakeet).hear(clip, "es")
    assert "mercado" in heard.text and not heard.sure


def test_weights_of_another_kind_are_refused(tmp_path):
    (tmp_path / "tokenizer.json").write_bytes((speech.second_model_folder() / "tokenizer.json").read_bytes())
    (tmp_path / "model.safetensors").write_bytes((2).to_bytes(8, "little") + b"{}")
    from channels_bridge.voice.parakeet import Parakeet

    with pytest.raises(ValueError, match="not Parakeet"):
        Parakeet(tmp_path)


@pytest.mark.parametrize(
    ("first", "second", "chosen"),
    [("", "", DEFAULT_SECOND_MODEL), ("base", "", ""), ("", "Off", ""), ("base", "D:/voz", "D:/voz")],
)
def test_an_owner_who_chose_a_model_gets_no_second_one_unasked(monkeypatch, first, second, chosen):
    monkeypatch.setenv("JMAX_VOICE_MODEL", first)
    monkeypatch.setenv("JMAX_VOICE_SECOND_MODEL", second)
    assert chosen_name() == chosen
