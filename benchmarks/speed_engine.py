"""One decision in process, and how its cost grows."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks import peers
from guard.engine import Action, Exemptions, Machine, OwnerRule, Policy, decide
from guard.policy.defaults import DEFAULT_WHITELIST

WARM_UP = 200
TARGETS = {peers.HERMES: 5, peers.SAFETY_NET: 10}


def _setting() -> tuple[Policy, Machine]:
    from jmaxsite import startup

    startup.prepare()
    from guard.host.machine import this_machine
    from guard.policy.stored import load_policy

    return load_policy(), this_machine()


def _seconds_each(
    actions: list[Action], policy: Policy, machine: Machine, autopilot: bool = True
) -> list[float]:
    times = []
    for action in actions[:WARM_UP] + actions:
        start = time.perf_counter()
        decide(action, policy, machine, autopilot)
        times.append(time.perf_counter() - start)
    return times[-len(actions) :]


def decision(actions: list[dict[str, Any]], folder: Path) -> Iterator[str]:
    ours = _seconds_each([Action.from_json(action) for action in actions], *_setting())
    yield f"JMAX: mean {mean(ours) * 1e6:.0f} µs, median {median(ours) * 1e6:.0f} µs, {len(ours)} commands"
    for name, theirs in peers.seconds_each([action["args"]["command"] for action in actions], folder).items():
        yield (
            f"{name}: mean {mean(theirs) * 1e6:.0f} µs, median {median(theirs) * 1e6:.0f} µs; by the mean "
            f"JMAX is {mean(theirs) / mean(ours):.1f}× faster (target {TARGETS[name]}×)"
        )


def _with_rules(policy: Policy, count: int) -> Policy:
    names = [f"name{number}" for number in range(count)]
    return replace(
        policy,
        write_roots=tuple(f"/srv/{name}" for name in names),
        whitelist=(*DEFAULT_WHITELIST, *names),
        never_confirm=Exemptions(tuple(f"{name}*" for name in names), tuple(names)),
        protected_paths=tuple((f"/opt/{name}", "") for name in names),
        rules=tuple(OwnerRule("command", f"{name} run", "ask") for name in names),
    )


def copies(program: str, size: int) -> str:
    """A list in which no two commands name the same file."""
    lines = "".join(f"{program} a{number} b{number}\n" for number in range(size // 8))
    return lines[:size].rpartition("\n")[0]


def scaling(actions: list[dict[str, Any]], folder: Path) -> Iterator[str]:
    policy, machine = _setting()
    for shell, program in (("bash", "cp"), ("powershell", "Copy-Item"), ("cmd", "copy")):
        commands = [copies(program, size) for size in (10_000, 100_000)]
        short, long = (
            min(_seconds_each([Action("shell", {"command": text}, shell, "/srv")] * 3, policy, machine))
            for text in commands
        )
        yield f"{shell}, 10 KB → 100 KB: {short * 1e3:.0f} → {long * 1e3:.0f} ms, {long / short:.1f}×"
    real = [Action.from_json(action) for action in actions]
    few, many = (
        mean(_seconds_each(real, _with_rules(policy, count), machine, autopilot=False))
        for count in (100, 1000)
    )
    yield f"100 → 1,000 rules of each kind: {few * 1e6:.0f} → {many * 1e6:.0f} µs, {many / few:.1f}×"
