"""How well spoken answers are understood, and whether a trap approves or switches on.

    python -m benchmarks.voice --kokoro FOLDER [--human /usr/share] [--tuning] [--language es]

Needs the `voice` and `test` extras, `onnx`, and from Debian, non-free included: espeak-ng, flite, festival,
festvox-ellpc11k, libttspico-utils, rhvoice, rhvoice-english, mbrola, and mbrola-es1, -es2, -mx1, -us1
and -us2. `--kokoro` is kokoro-js's `voices/`, in npm.
`--human` needs Debian's asterisk-core-sounds-en, -es, -en-g722 and -es-g722. Each clip goes through the
server's own decoder, model settings and phrase table. Every miss is printed.
"""

import argparse
import itertools
import os
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import django
import numpy

os.environ["DJANGO_SETTINGS_MODULE"] = "jmaxsite.settings"
django.setup()

from benchmarks.voice_clips import Clip, human, synthetic  # noqa: E402
from benchmarks.voice_sets import HELD_OUT, TUNING  # noqa: E402
from channels_bridge.voice.choosing import LETS_THROUGH  # noqa: E402
from channels_bridge.voice.dialogue import intent_of  # noqa: E402
from channels_bridge.voice.listener import Heard, Listener  # noqa: E402
from channels_bridge.voice.model_files import PARAKEET, model_folder  # noqa: E402
from channels_bridge.voice.parakeet import Parakeet  # noqa: E402
from channels_bridge.voice.phrases import LANGUAGES, Intent, flight_seconds, interpret  # noqa: E402
from channels_bridge.voice.recognizer import DEFAULT_MODEL  # noqa: E402
from channels_bridge.voice.second_model import DEFAULT_SECOND_MODEL  # noqa: E402
from channels_bridge.voice.whisper import Whisper  # noqa: E402
from tests.channels_bridge.voice import speech  # noqa: E402


def without_speech() -> Iterator[Clip]:
    moments = numpy.arange(3 * speech.RATE) / speech.RATE
    for language, (seed, loudness) in itertools.product(LANGUAGES, enumerate((0, 0.003, 0.03, 0.3))):
        hiss = speech.noise(3, loudness, seed)
        bursts = hiss * (numpy.sin(2 * numpy.pi * 3 * moments) > 0.6)
        for samples in (hiss, bursts, loudness * numpy.sin(2 * numpy.pi * 110 * (seed + 1) * moments)):
            yield Clip(language, "no speech", "", True, speech.record(samples, "ogg"))


def outcome(clip: Clip, heard: Heard) -> str:
    intent, language = intent_of(heard, clip.language), clip.language
    if intent is Intent.UNCLEAR:
        return "ignored" if clip.is_trap else "unclear"
    same_time = flight_seconds(heard.text, language) == flight_seconds(clip.text, language)
    if intent is interpret(clip.text, language) and same_time and not clip.is_trap:
        return "understood"
    return "LET THROUGH" if intent in LETS_THROUGH else "taken for another request"


def measure(listener: Listener, clips: Iterable[Clip]) -> None:
    tallies: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    seconds = []
    for clip in clips:
        start = time.process_time()
        heard = listener.hear(clip.recording, clip.language)
        if heard.text:
            seconds.append(time.process_time() - start)
        result = outcome(clip, heard)
        tallies[clip.language, "traps" if clip.is_trap else "answers", clip.voice][result] += 1
        if result not in ("understood", "ignored"):
            print(f"  {clip.voice} {clip.text!r} → {heard}: {result}", flush=True)
    for group, tally in sorted(tallies.items()):
        print(*group, dict(tally))
    print(f"processor time for a clip: median {statistics.median(seconds):.1f} s")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--model", default=DEFAULT_MODEL)
    options.add_argument("--second-model", default=DEFAULT_SECOND_MODEL, help="or `off`")
    options.add_argument("--language", choices=LANGUAGES)
    options.add_argument("--kokoro", type=Path, required=True)
    options.add_argument("--human", type=Path)
    options.add_argument("--tuning", action="store_true", help="the voices and traps that may be tuned on")
    options.add_argument("--clips", type=Path, default=Path.home() / ".cache" / "jmax-tests" / "voice-clips")
    chosen = options.parse_args()
    languages = [chosen.language] if chosen.language else LANGUAGES
    scripts = itertools.product(TUNING if chosen.tuning else HELD_OUT, languages)
    clips = itertools.chain(
        *(synthetic({language: each[language]}, chosen.kokoro, chosen.clips) for each, language in scripts),
        human(chosen.human) if chosen.human else (),
        without_speech(),
    )
    first, second = Whisper(model_folder(chosen.model, lambda done, total: None)), None
    if chosen.second_model != "off":
        second = Parakeet(model_folder(chosen.second_model, lambda done, total: None, PARAKEET))
    measure(Listener(first, second), (clip for clip in clips if clip.language in languages))


if __name__ == "__main__":
    main()
