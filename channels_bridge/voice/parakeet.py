"""A second hearing, by NVIDIA's Parakeet, whose mistakes differ from Whisper's. Everything here blocks."""

from importlib import resources
from pathlib import Path

import numpy
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from channels_bridge.voice.audio import SAMPLE_RATE, decode
from channels_bridge.voice.choosing import Guess
from channels_bridge.voice.conformer import SAMPLES_A_FRAME, Array, Weights, encode
from channels_bridge.voice.model_files import PARAKEET
from channels_bridge.voice.transducer import Tokens, Transducer
from channels_bridge.voice.whisper import THREADS

# It cannot be told the language, and takes a lone "sí" for "see". So it first hears `lead_ins/`, which say:
LEAD_INS = {"es": "Hoy hemos hablado de muchas cosas.", "en": "We talked about many things today."}
GUESSES = 12
# No request takes longer to say, and the work grows with the square of the length.
LONGEST_SECONDS = 8


class _Speech:
    def __init__(self, tokenizer: Tokenizer, weights: Weights, samples: Array, language: str) -> None:
        self._tokenizer = tokenizer
        self.guesses: list[Guess] = []
        if len(samples) > LONGEST_SECONDS * SAMPLE_RATE:
            return
        lead_in = decode(resources.files(__package__).joinpath(f"lead_ins/{language}.ogg").read_bytes())
        skipped = len(lead_in) // SAMPLES_A_FRAME
        lead_in = lead_in[: skipped * SAMPLES_A_FRAME]
        frames = encode(
            weights, numpy.concatenate([lead_in * abs(samples).max() / abs(lead_in).max(), samples])
        )
        self._decoder = Transducer(weights, frames[skipped:], self._tokens(LEAD_INS[language]))
        found = self._decoder.likeliest()[:GUESSES]
        self.guesses = [Guess(tokenizer.decode(tokens).strip(), score) for tokens, score in found]

    def _tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def score(self, text: str) -> float:
        return self._decoder.score(self._tokens(text))


class Parakeet:
    def __init__(self, folder: Path) -> None:
        threadpool_limits(THREADS, "blas")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._weights = Weights.of(folder / PARAKEET.weights)
        if "joint.head.weight" not in self._weights:
            raise ValueError(f"{PARAKEET.weights} is not Parakeet TDT")

    def listen(self, samples: Array, language: str) -> _Speech:
        return _Speech(self._tokenizer, self._weights, samples, language)
