"""Speech to text with faster-whisper. Everything here blocks."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from channels_bridge.voice.audio import decode

# Alone, Whisper spells a one-word clip in odd ways, and some context steadies it. It also leans towards
# hearing what the context holds, so that holds nothing which approves or switches on.
CONTEXT = {
    "es": "No. Cancélalo. Estado. Apaga el piloto automático.",
    "en": "Status. No. Cancel it. Turn autopilot off.",
}
LEAST_LOG_PROBABILITY = -0.5
MOST_TOKENS = 48
# Speech that lasted longer than its words explain had more in it, perhaps a "no".
SPARE_SECONDS, SECONDS_A_WORD = 2.0, 0.8
# In frames of 10 ms.
SHORTEST_WINDOW, WINDOW_MARGIN = 800, 300


@dataclass(frozen=True)
class Heard:
    text: str
    # False when the model was guessing. Such a text is shown, and never approves.
    sure: bool


def _load(folder: Path) -> Any:
    from faster_whisper import WhisperModel

    class ShortWindowModel(WhisperModel):  # type: ignore[misc]
        """Every clip is padded to 30 seconds, and encoding that padding is most of the work for an answer."""

        def encode(self, features: Any) -> Any:
            used = int(features.any(axis=-2).nonzero()[-1].max(initial=0))
            return super().encode(features[..., : max(SHORTEST_WINDOW, used + WINDOW_MARGIN)])

    # Half the cores. Its threads wait for each other, so on a busy machine more of them are slower.
    threads = min(4, (os.cpu_count() or 2) // 2 or 1)
    return ShortWindowModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)


class Whisper:
    def __init__(self, folder: Path) -> None:
        self._model = _load(folder)

    def hear(self, clip: bytes, language: str) -> Heard:
        # The language is fixed, since detecting it fails on short clips. Without the filter for voice
        # activity, silence is heard as words. One temperature, so that a doubt is not retried into a guess.
        found, about = self._model.transcribe(
            decode(clip),
            language=language,
            initial_prompt=CONTEXT[language],
            vad_filter=True,
            temperature=0.0,
            beam_size=1,
            without_timestamps=True,
            max_new_tokens=MOST_TOKENS,
        )
        segments = list(found)
        text = "".join(segment.text for segment in segments).strip()
        explained = about.duration_after_vad <= SPARE_SECONDS + SECONDS_A_WORD * len(text.split())
        return Heard(text, explained and all(part.avg_logprob >= LEAST_LOG_PROBABILITY for part in segments))
