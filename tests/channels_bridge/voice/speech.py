"""Real recordings of synthetic speech, and the models that the tests hear them with."""

import functools
import importlib.util
import io
import os
import subprocess
from pathlib import Path

from tests.conftest import missing, require

RATE = 48_000
# Container and codec: a plain file, what Chromium and Firefox record, a Telegram voice note, and Safari's.
FORMATS = {
    "wav": ("wav", "pcm_s16le"),
    "webm": ("webm", "libopus"),
    "ogg": ("ogg", "libopus"),
    "mp4": ("mp4", "aac"),
}
VOICES = {"es": "es", "en": "en-us"}


def require_voice_extra():
    if not importlib.util.find_spec("faster_whisper"):
        missing("The voice extra")


def _folder(variable, name, weights):
    require_voice_extra()
    folder = Path(
        os.environ.get(variable) or Path(os.environ["TESTS_REAL_HOME"], ".cache", "jmax-tests", name)
    )
    return folder if (folder / weights).exists() else missing(f"The {name} model of .ci/voice.sh")


def model_folder():
    return _folder("TESTS_VOICE_MODEL", "whisper-small", "model.bin")


def second_model_folder():
    return _folder("TESTS_VOICE_SECOND_MODEL", "parakeet", "model.safetensors")


def samples_of(wav):
    from faster_whisper import decode_audio

    return decode_audio(io.BytesIO(wav), RATE)


def spoken(text, voice, words_a_minute=140):
    command = [require("espeak-ng"), "-v", voice, "-s", str(words_a_minute), "--stdout", text]
    return samples_of(subprocess.run(command, capture_output=True, check=True).stdout)


def noise(seconds, loudness, seed=0):
    import numpy

    return numpy.random.default_rng(seed).normal(0, loudness, int(seconds * RATE)).astype("float32")


def record(samples, kind):
    """With the short pauses that a finger on a button leaves."""
    import av
    import numpy

    frame = av.AudioFrame.from_ndarray(numpy.pad(samples, RATE // 3)[None].astype("float32"), "flt", "mono")
    frame.sample_rate = RATE
    file = io.BytesIO()
    with av.open(file, "w", FORMATS[kind][0]) as container:
        stream = container.add_stream(FORMATS[kind][1], RATE, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


@functools.cache
def say(text, language, kind="ogg"):
    require_voice_extra()
    return record(spoken(text, VOICES[language]), kind)
