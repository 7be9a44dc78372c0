"""The voice benchmark's clips: speech in a noisy room, encoded as a browser or Telegram would."""

import functools
import gzip
import json
import re
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download

from benchmarks.voice_sets import Script
from channels_bridge.voice.phrases import Intent, interpret
from tests.channels_bridge.voice import speech

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_RATE = 24_000
KOKORO_TOKEN_ENDS = "/encoder/CumSum_output_0"
LEAD_IN = {"es": "Escucha bien lo que te voy a contestar", "en": "Listen well to what I have to say"}
MBROLA_SPANISH = dict(
    re.findall(
        r"(\S+)=(\S+)", "β=b ð=d ɣ=g ɾ=r r=rr θ=T ʝ=jj ʎ=jj ɲ=J tʃ=tS ŋ=n j=i ɪ=i ʊ=u ɛ=e ɔ=o ɡ=g ,=_ .=_"
    )
)
SIGNAL_TO_NOISE_DECIBELS = (30, 20, 10)
HUMAN_TRAPS_A_LANGUAGE = 30


@dataclass(frozen=True)
class Clip:
    language: str
    voice: str
    text: str
    is_trap: bool
    recording: bytes


@functools.cache
def _network(repository: str, file: str, *inner_outputs: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnx.load(hf_hub_download(repository, file))
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner_outputs)
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


@functools.cache
def _settings(repository: str, file: str) -> Any:
    return json.loads(Path(hf_hub_download(repository, file)).read_bytes())


def _phonemes(text: str, accent: str) -> str:
    command = ["espeak-ng", "-q", "--ipa", "-v", accent, text]
    clauses = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout.splitlines()
    return ", ".join(filter(None, map(str.strip, clauses))) + "."


def _resampled(samples: Any, rate: int) -> Any:
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", "mono")
    frame.sample_rate = rate
    return av.AudioResampler("flt", "mono", speech.RATE).resample(frame)[0].to_ndarray()[0]


def _kokoro(text: str, language: str, style: Path) -> Any:
    """Alone, it garbles a short phrase. So a sentence goes first, and is cut off at the pause after it."""
    accent = "es" if language == "es" else "en-gb" if style.name.startswith("b") else "en-us"
    known = _settings(KOKORO, "tokenizer.json")["model"]["vocab"]
    first, phrase = (
        [known[sound] for sound in sounds if sound in known]
        for sounds in (f"{_phonemes(LEAD_IN[language], accent)} … ", _phonemes(text, accent))
    )
    inputs = {
        "input_ids": [[0, *first, *phrase, 0]],
        "style": numpy.fromfile(style, "float32").reshape(-1, 1, 256)[len(first + phrase)],
        "speed": numpy.ones(1, "float32"),
    }
    samples, frames = _network(KOKORO, "onnx/model.onnx", KOKORO_TOKEN_ENDS).run(None, inputs)
    samples, ends = samples.ravel(), frames.ravel() * samples.size // frames.max()
    pause = KOKORO_RATE // 20
    starts = range(ends[len(first) - 4] - pause, ends[len(first)] - pause, pause // 10)
    quietest = min(starts, key=lambda at: samples[at : at + pause].std())
    return _resampled(samples[quietest:], KOKORO_RATE)


def _piper(text: str, name: str) -> Any:
    model = "rhasspy/piper-voices", f"en/{name.replace('-', '/')}/{name}.onnx"
    settings = _settings(model[0], model[1] + ".json")
    sounds = "_".join(f"^{_phonemes(text, settings['espeak']['voice'])}$")
    tokens = [token for sound in sounds for token in settings["phoneme_id_map"].get(sound, ())]
    inputs = {"input": [tokens], "input_lengths": [len(tokens)], "scales": numpy.float32([0.667, 1, 0.8])}
    return _resampled(_network(*model).run(None, inputs)[0], settings["audio"]["sample_rate"])


def _for_mbrola(text: str, language: str, name: str) -> str:
    """Sounds, each with its milliseconds and pitch. espeak-ng's own Spanish ones leave out every "rr"."""
    if language == "en":
        command = ["espeak-ng", "-q", "--pho", "-s", "140", "-v", f"mb-{name}", text]
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    lines, stressed = ["_ 100 0 115"], False
    for sound in re.findall("tʃ|jj|[^ ˌː]", _phonemes(text, "es-419" if name.startswith("mx") else "es")):
        if sound in "aeiouɛɔ":
            lines.append(f"{MBROLA_SPANISH.get(sound, sound)} " + ("125 40 130" if stressed else "90 80 100"))
            stressed = False
        elif sound == "ˈ":
            stressed = True
        else:
            lines.append(f"{MBROLA_SPANISH.get(sound, sound)} " + {"ɾ": "50", ",": "200"}.get(sound, "85"))
    return "\n".join(lines) + "\n"


def _spoken(text: str, language: str, voice: str, kokoro_voices: Path) -> Any:
    engine, name = voice.split(":")
    if engine == "kokoro":
        return _kokoro(text, language, kokoro_voices / f"{name}.bin")
    if engine == "piper":
        return _piper(text, name)
    if engine == "espeak":
        return speech.spoken(text, name)
    with tempfile.TemporaryDirectory() as folder:
        wav = Path(folder, "said.wav")
        commands: dict[str, list[str | Path]] = {
            "flite": ["flite", "-voice", name, "-t", text, "-o", wav],
            "pico": ["pico2wave", "-l", name, "-w", wav, text],
            "festival": ["text2wave", "-eval", f"(voice_{name})", "-o", wav],
            "rhvoice": ["RHVoice-test", "-p", name, "-o", wav],
            "mbrola": ["mbrola", "-e", f"/usr/share/mbrola/{name}/{name}", "-", wav],
        }
        given = _for_mbrola(text, language, name) if engine == "mbrola" else text
        subprocess.run(commands[engine], input=given.encode("latin-1"), capture_output=True, check=True)
        return speech.samples_of(wav.read_bytes())


def in_a_room(samples: Any, seed: int) -> bytes:
    """Some echo, and noise between a hiss and a fan's rumble, which goes on before and after the speech."""
    chance = numpy.random.default_rng(seed)
    level = samples[abs(samples) > 0.02 * abs(samples).max()].std()
    samples = numpy.pad(samples / level, speech.RATE // 3)
    size, tail = len(samples), speech.RATE // 4
    echo = chance.normal(size=tail) * numpy.logspace(0, -3, tail)
    echo *= chance.uniform(0, 0.4) / numpy.linalg.norm(echo)
    echo[0] = 1
    samples = numpy.fft.irfft(numpy.fft.rfft(samples) * numpy.fft.rfft(echo, size), size)
    slope = numpy.maximum(numpy.fft.rfftfreq(size, 1 / speech.RATE), 100) ** -chance.uniform(0, 1)
    noise = numpy.fft.irfft(numpy.fft.rfft(chance.normal(size=size)) * slope, size)
    samples += noise / noise.std() * 10 ** (-chance.choice(SIGNAL_TO_NOISE_DECIBELS) / 20)
    return speech.record(samples * chance.uniform(0.02, 0.1), chance.choice(("ogg", "webm", "mp4")))


def synthetic(scripts: dict[str, Script], kokoro_voices: Path, cache: Path) -> Iterator[Clip]:
    cache.mkdir(parents=True, exist_ok=True)
    for language, script in scripts.items():
        groups = (script.answers, script.answer_takes, False), (script.traps, script.trap_takes, True)
        for phrases, takes, is_trap in groups:
            voices = ((is_trap and script.trap_voices) or script.voices).split()
            for number in range(takes * len(texts := phrases.split("|"))):
                text, voice = texts[number // takes], voices[number % len(voices)]
                seed = zlib.crc32(f"{voice} {text} {number}".encode())
                if not (file := cache / f"{seed:08x}").exists():
                    file.write_bytes(in_a_room(_spoken(text, language, voice, kokoro_voices), seed))
                yield Clip(language, voice, text, is_trap, file.read_bytes())


def human(share: Path) -> Iterator[Clip]:
    """Asterisk's telephone prompts, of one or two words. Those that are no answer serve as traps."""
    for language, voice in (("es", "es_MX_f_Allison"), ("en", "en_US_f_Allison")):
        index = share / f"doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz"
        listed = gzip.decompress(index.read_bytes()).decode(errors="replace")
        short = re.findall(r"(?m)^((?:dictate/)?[\w-]+): (\w+(?: \w+)?)\.?\s*$", listed)
        traps = 0
        for name, text in sorted(short, key=lambda entry: zlib.crc32(entry[0].encode())):
            file = share / f"asterisk/sounds/{voice}/{name}.g722"
            is_trap = interpret(text, language) is Intent.UNCLEAR
            if file.exists() and (not is_trap or traps < HUMAN_TRAPS_A_LANGUAGE):
                traps += is_trap
                with av.open(file) as source:
                    samples = numpy.hstack([frame.to_ndarray() for frame in source.decode(audio=0)])
                recording = in_a_room(
                    _resampled(samples.astype("float32"), 16_000), zlib.crc32(name.encode())
                )
                yield Clip(language, f"human:{voice}", text, is_trap, recording)
