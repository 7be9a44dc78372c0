"""From a recording to what was said, with one model or two. Everything here blocks."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

from channels_bridge.voice.agreement import Hearing, choose_together
from channels_bridge.voice.audio import SAMPLE_RATE, decode
from channels_bridge.voice.choosing import choose

# Speech that lasted longer than its words explain had more in it, perhaps a "no".
SPARE_SECONDS, SECONDS_A_WORD = 2.0, 0.8


@dataclass(frozen=True)
class Heard:
    text: str
    # False when the models were guessing. Such a text is shown, and never approves.
    sure: bool


class Model(Protocol):
    def listen(self, samples: Any, language: str) -> Hearing: ...


@dataclass(frozen=True)
class Listener:
    first: Model
    second: Model | None = None

    def hear(self, clip: bytes, language: str) -> Heard:
        import numpy
        from faster_whisper.vad import get_speech_timestamps

        # Without the filter for voice activity, silence is heard as words.
        samples = decode(clip)
        spans = get_speech_timestamps(samples)
        if not spans:
            return Heard("", False)
        samples = numpy.concatenate([samples[span["start"] : span["end"]] for span in spans])
        text, sure = self._choose(samples, language)
        explained = len(samples) / SAMPLE_RATE <= SPARE_SECONDS + SECONDS_A_WORD * len(text.split())
        return Heard(text, sure and explained)

    def _choose(self, samples: Any, language: str) -> tuple[str, bool]:
        if self.second is None:
            hearing = self.first.listen(samples, language)
            return choose(hearing.guesses, hearing.score, language)
        with ThreadPoolExecutor(1, "voice") as beside:
            second = beside.submit(self.second.listen, samples, language)
            return choose_together([self.first.listen(samples, language), second.result()], language)
