"""Speech to text with faster-whisper. Everything here blocks."""

import math
import os
from pathlib import Path
from typing import Any

from channels_bridge.voice.choosing import Guess

# Alone, Whisper spells a one-word clip in odd ways, and some context steadies it. It also leans towards
# hearing what the context holds, so that holds nothing which approves or switches on.
CONTEXT = {
    "es": "No. Cancélalo. Estado. Pausa. Reanuda. Detén todo. Siguiente. Apaga el piloto automático.",
    "en": "Status. No. Cancel it. Deny. Pause. Resume. Next. Turn autopilot off.",
}
GUESSES = 5
MOST_TOKENS = 48
# For each model, half the cores. Its threads wait for each other, so on a busy machine more are slower.
THREADS = min(4, (os.cpu_count() or 2) // 2 or 1)
# In frames of 10 ms. Whisper's own window of 30 seconds takes three times as long as half of it. With much
# less than half, it mishears short words.
SHORTEST_WINDOW, WINDOW_MARGIN, LONGEST_WINDOW = 1500, 300, 3000


class _Speech:
    """A clip as the model encoded it, to put questions to."""

    def __init__(self, model: Any, samples: Any, language: str) -> None:
        import numpy
        from faster_whisper.tokenizer import Tokenizer

        features = model.feature_extractor(samples)[:, :LONGEST_WINDOW]
        used = features.shape[1]
        self._frames = min(LONGEST_WINDOW, max(SHORTEST_WINDOW, used + WINDOW_MARGIN))
        self._encoded = model.encode(numpy.pad(features, ((0, 0), (0, self._frames - used))))
        self._decoder = model.model
        # The language is fixed, since detecting it fails on short clips.
        self._tokenizer = Tokenizer(model.hf_tokenizer, self._decoder.is_multilingual, "transcribe", language)
        context = self._tokenizer.encode(" " + CONTEXT[language])
        self._prompt = model.get_prompt(self._tokenizer, context, without_timestamps=True)
        self.guesses = self._likeliest()

    def _likeliest(self) -> list[Guess]:
        (found,) = self._decoder.generate(
            self._encoded,
            [self._prompt],
            beam_size=GUESSES,
            num_hypotheses=GUESSES,
            length_penalty=0,
            return_scores=True,
            max_length=len(self._prompt) + MOST_TOKENS,
        )
        texts = (self._tokenizer.decode(tokens).strip() for tokens in found.sequences_ids)
        return list(map(Guess, texts, found.scores))

    def score(self, text: str) -> float:
        # `align` adds the prompt's last token, which turns timestamps off.
        tokens = self._tokenizer.encode(" " + text)
        (aligned,) = self._decoder.align(self._encoded, self._prompt[:-1], [tokens], self._frames)
        return sum(math.log(max(chance, 1e-12)) for chance in aligned.text_token_probs)


class Whisper:
    def __init__(self, folder: Path) -> None:
        from faster_whisper import WhisperModel

        self._model = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=THREADS)

    def listen(self, samples: Any, language: str) -> _Speech:
        return _Speech(self._model, samples, language)
