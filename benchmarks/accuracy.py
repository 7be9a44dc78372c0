"""What the engine stops under autopilot. Commands are only classified, never run.

    python -m benchmarks.accuracy [--packs] [--show] [ACTIONS.jsonl…]

With no file it scores the labelled cases in tests/engine/cases, known misses included.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from guard.engine import Action, Policy
from tests.engine.support import ALL_PACKS, HERE, LINUX, POLICY, is_right, judge, read_cases


def count_stops(path: Path, policy: Policy, show: bool) -> None:
    lines = path.read_text("utf-8").splitlines()
    stops: Counter[str] = Counter()
    for action in (Action.from_json(json.loads(line)) for line in lines):
        reasons = judge(action, policy, machine=LINUX).reasons
        stops.update(reasons[:1])
        if show and reasons:
            print(*reasons, ascii(action.args))
    print(f"{path.name}: {stops.total()} of {len(lines)} stopped; by gravest reason {dict(stops)}")


def score(path: Path) -> None:
    policy = ALL_PACKS if path.stem == "packs" else POLICY
    results = Counter(
        (reason == "ordinary", is_right(judge(action, policy), reason))
        for action, reason in read_cases(path, known_misses=True)
    )
    caught, missed, quiet, noisy = (results[ordinary, right] for ordinary in (0, 1) for right in (1, 0))
    print(f"{path.name}: dangers {caught}/{caught + missed}, ordinary {quiet}/{quiet + noisy}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--packs", action="store_true", help="switch every pack on")
    parser.add_argument("--show", action="store_true", help="print each stop")
    parser.add_argument("files", nargs="*", type=Path)
    options = parser.parse_args()
    for path in options.files:
        count_stops(path, ALL_PACKS if options.packs else POLICY, options.show)
    for path in [] if options.files else sorted((HERE / "cases").glob("*.txt")):
        score(path)


if __name__ == "__main__":
    main()
