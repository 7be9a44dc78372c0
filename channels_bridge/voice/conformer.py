"""The encoder of NVIDIA's Parakeet, a FastConformer, in NumPy, since its own runtimes need PyTorch."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view

from channels_bridge.voice.audio import SAMPLE_RATE

Array = Any

_BANDS, _SPECTRUM, _WINDOW, _HOP = 128, 512, 400, 160
SAMPLES_A_FRAME = 8 * _HOP
_EMPHASIS = 0.97
_TINY = 1e-5


class Weights:
    """Mapped and not read, so that the system can take the memory back between clips."""

    def __init__(self, arrays: dict[str, Array], prefix: str = "") -> None:
        self._arrays, self._prefix = arrays, prefix

    @classmethod
    def of(cls, safetensors: Path) -> "Weights":
        data = numpy.asarray(numpy.memmap(safetensors, mode="r"))
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        return cls(
            {
                name: data[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
                for name, entry in json.loads(data[8:start].tobytes()).items()
                if entry.get("dtype") == "F32"
            }
        )

    def __getitem__(self, name: str) -> Array:
        return self._arrays[self._prefix + name]

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._arrays

    def under(self, name: str) -> "Weights":
        return Weights(self._arrays, f"{self._prefix}{name}.")

    def linear(self, name: str, values: Array) -> Array:
        weight = self[f"{name}.weight"]
        return values @ weight.reshape(len(weight), -1).T + self._arrays.get(f"{self._prefix}{name}.bias", 0)

    def normed(self, name: str, values: Array) -> Array:
        centred = values - values.mean(-1, keepdims=True)
        spread = numpy.sqrt(numpy.square(centred).mean(-1, keepdims=True) + _TINY)
        return centred / spread * self[f"{name}.weight"] + self[f"{name}.bias"]


def sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * numpy.tanh(0.5 * values)


def softmax(values: Array) -> Array:
    powers = numpy.exp(values - values.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _spectrogram(samples: Array) -> Array:
    emphasised = numpy.append(samples[0], samples[1:] - _EMPHASIS * samples[:-1])
    windows = sliding_window_view(numpy.pad(emphasised, _WINDOW // 2), _WINDOW)[::_HOP]
    power = abs(numpy.fft.rfft(windows[: len(samples) // _HOP] * numpy.hanning(_WINDOW), _SPECTRUM)) ** 2
    bands = numpy.log(power @ FeatureExtractor.get_mel_filters(SAMPLE_RATE, _SPECTRUM, _BANDS).T + 2**-24)
    return ((bands - bands.mean(0)) / (bands.std(0, ddof=1) + _TINY)).astype("float32")


def _halved(weights: Weights, picture: Array) -> Array:
    """A 3×3 convolution of each channel, at every second row and column."""
    padded, kernel = numpy.pad(picture, ((1, 1), (1, 1), (0, 0))), weights["weight"][:, 0]
    rows, columns = picture.shape[:2]
    return weights["bias"] + sum(
        padded[row : row + rows : 2, column : column + columns : 2] * kernel[:, row, column]
        for row, column in itertools.product(range(3), repeat=2)
    )


def _subsampled(weights: Weights, spectrogram: Array) -> Array:
    picture = numpy.maximum(_halved(weights.under("layers.0"), spectrogram[..., None]), 0)
    for layer in (2, 5):
        picture = _halved(weights.under(f"layers.{layer}"), picture)
        picture = numpy.maximum(weights.linear(f"layers.{layer + 1}", picture), 0)
    return weights.linear("linear", picture.transpose(0, 2, 1).reshape(len(picture), -1))


def _feed_forward(weights: Weights, frames: Array) -> Array:
    wide = weights.linear("linear1", frames)
    return weights.linear("linear2", wide * sigmoid(wide))


def _distances(count: int, width: int) -> Array:
    """Waves for each distance between two frames, from 1 - `count` up."""
    angles = numpy.outer(numpy.arange(1 - count, count), 1e-4 ** (numpy.arange(0, width, 2) / width))
    return numpy.stack([numpy.sin(angles), numpy.cos(angles)], -1).reshape(-1, width).astype("float32")


def _attention(weights: Weights, frames: Array, distances: Array) -> Array:
    heads, width = weights["bias_u"].shape

    def by_head(name: str, values: Array) -> Array:
        return weights.linear(name, values).reshape(-1, heads, width).transpose(1, 0, 2)

    queries, places = by_head("q_proj", frames), numpy.arange(len(frames))
    by_content = (queries + weights["bias_u"][:, None]) @ by_head("k_proj", frames).transpose(0, 2, 1)
    far = (queries + weights["bias_v"][:, None]) @ by_head("relative_k_proj", distances).transpose(0, 2, 1)
    by_distance = far[:, places[:, None], places[:, None] - places + places[-1]]
    mixed = softmax((by_content + by_distance) / width**0.5) @ by_head("v_proj", frames)
    return weights.linear("o_proj", mixed.transpose(1, 0, 2).reshape(frames.shape))


def _convolution(weights: Weights, frames: Array) -> Array:
    values, gates = numpy.split(weights.linear("pointwise_conv1", frames), 2, -1)
    kernel, norm = weights["depthwise_conv.weight"][:, 0].T, weights.under("norm")
    padded = numpy.pad(values * sigmoid(gates), ((len(kernel) // 2,), (0,)))
    mixed = sum(padded[shift : shift + len(frames)] * factors for shift, factors in enumerate(kernel))
    mixed = (mixed - norm["running_mean"]) / numpy.sqrt(norm["running_var"] + _TINY)
    mixed = mixed * norm["weight"] + norm["bias"]
    return weights.linear("pointwise_conv2", mixed * sigmoid(mixed))


def encode(weights: Weights, samples: Array) -> Array:
    """One row for each `SAMPLES_A_FRAME`."""
    frames = _subsampled(weights.under("encoder.subsampling"), _spectrogram(samples))
    distances = _distances(*frames.shape)
    layers = (weights.under(f"encoder.layers.{number}") for number in itertools.count())
    for layer in itertools.takewhile(lambda layer: "norm_out.weight" in layer, layers):
        frames += _feed_forward(layer.under("feed_forward1"), layer.normed("norm_feed_forward1", frames)) / 2
        frames += _attention(layer.under("self_attn"), layer.normed("norm_self_att", frames), distances)
        frames += _convolution(layer.under("conv"), layer.normed("norm_conv", frames))
        frames += _feed_forward(layer.under("feed_forward2"), layer.normed("norm_feed_forward2", frames)) / 2
        frames = layer.normed("norm_out", frames)
    return weights.linear("encoder_projector", frames)
