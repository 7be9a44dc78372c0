"""Parakeet's decoder: how likely each wording is, over every way of laying it along the encoded audio."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy

from channels_bridge.voice.conformer import Array, Weights, sigmoid, softmax

Tokens = tuple[int, ...]
# The output and the cell of each layer of an LSTM.
_Memory = tuple[tuple[Array, Array], ...]

BEAM = 6
MOST_TOKENS = 48
# The search drops what is this many times less likely than its best.
WIDEST_ODDS = 1000


@dataclass(frozen=True)
class _Prefix:
    memory: _Memory
    # The chance of standing at each frame with just these tokens written, and of having passed the last.
    standing: Array
    ending: float
    # For each frame, the chance of each next token, and of each number of frames that it lasts.
    tokens: Array
    durations: Array


class Transducer:
    """Chances are given that something was said, since the model tends to pass over a second voice."""

    def __init__(self, weights: Weights, frames: Array, context: Sequence[int]) -> None:
        self._weights, self._frames = weights, frames
        self._blank = len(weights["decoder.embedding.weight"]) - 1
        memory: _Memory = ((numpy.zeros_like(frames[0]),) * 2,) * 2
        for token in (self._blank, *context):
            memory = self._remember(memory, token)
        self._prefixes: dict[Tokens, _Prefix] = {(): self._prefix(memory, numpy.ones(1))}
        self._anything = self._next(()).sum()

    def _remember(self, memory: _Memory, token: int) -> _Memory:
        lstm, value = self._weights.under("decoder.lstm"), self._weights["decoder.embedding.weight"][token]
        layers = []
        for number, (output, cell) in enumerate(memory):
            gates = sum(
                lstm[f"weight_{kind}_l{number}"] @ given + lstm[f"bias_{kind}_l{number}"]
                for kind, given in (("ih", value), ("hh", output))
            )
            lets_in, keeps, new, lets_out = numpy.split(gates, 4)
            cell = sigmoid(keeps) * cell + sigmoid(lets_in) * numpy.tanh(new)
            value = sigmoid(lets_out) * numpy.tanh(cell)
            layers.append((value, cell))
        return tuple(layers)

    def _prefix(self, memory: _Memory, arrivals: Array) -> _Prefix:
        expected = self._weights.linear("decoder.decoder_projector", memory[-1][0])
        joint = self._weights.linear("joint.head", numpy.maximum(self._frames + expected, 0))
        tokens, durations = map(softmax, numpy.split(joint, [self._blank + 1], -1))
        count, longest = durations.shape
        standing = numpy.pad(arrivals, (0, count + longest - len(arrivals)))
        for frame in range(count):
            # A blank lasts at least one frame.
            skips = standing[frame] * tokens[frame, self._blank] * durations[frame]
            standing[frame + 1] += skips[0]
            standing[frame + 1 : frame + longest] += skips[1:]
        return _Prefix(memory, standing[:count], standing[count:].sum(), tokens, durations)

    def _after(self, tokens: Tokens) -> _Prefix:
        if tokens not in self._prefixes:
            before = self._after(tokens[:-1])
            written = before.standing * before.tokens[:, tokens[-1]]
            count, longest = before.durations.shape
            arrivals = numpy.zeros(count + longest)
            for duration in range(longest):
                arrivals[duration : duration + count] += written * before.durations[:, duration]
            self._prefixes[tokens] = self._prefix(self._remember(before.memory, tokens[-1]), arrivals)
        return self._prefixes[tokens]

    def _next(self, tokens: Tokens) -> Array:
        """For each token, the chance that the wording starts with these and then that one."""
        prefix = self._after(tokens)
        return prefix.standing @ prefix.tokens[:, : self._blank]

    def score(self, tokens: Tokens) -> float:
        return self._score_of(self._after(tokens).ending)

    def _score_of(self, chance: float) -> float:
        return math.log(max(chance / self._anything, 1e-30))

    def likeliest(self) -> list[tuple[Tokens, float]]:
        """With their scores, the likeliest first. There is none if the speech goes on past `MOST_TOKENS`."""
        beam: list[Tokens] = [()]
        ended: dict[Tokens, float] = {}
        for _length in range(MOST_TOKENS):
            longer = []
            for tokens in beam:
                chances = self._next(tokens)
                longer += [(chances[token], (*tokens, int(token))) for token in chances.argsort()[-BEAM:]]
            longer.sort(reverse=True)
            best = max([longer[0][0], *ended.values()])
            beam = [tokens for chance, tokens in longer[:BEAM] if chance * WIDEST_ODDS > best]
            if not beam:
                ranked = sorted(ended, key=lambda tokens: -ended[tokens])
                return [(tokens, self._score_of(ended[tokens])) for tokens in ranked]
            # Each takes megabytes.
            self._prefixes = {tokens: self._after(tokens) for tokens in ((), *beam)}
            ended.update((tokens, self._prefixes[tokens].ending) for tokens in beam)
        return []
