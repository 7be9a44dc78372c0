"""The decision table. The first row that applies gives the verdict."""

from collections.abc import Callable
from dataclasses import dataclass, field

from guard.engine import dangers, limits, programs, tools  # noqa: F401  (programs fills the catalog)
from guard.engine.action import Action, ToolKind
from guard.engine.dangers.context import Context
from guard.engine.decision import Decision, FileTarget, Finding, Verdict
from guard.engine.effects import REMOVALS, WRITES
from guard.engine.machine import Machine
from guard.engine.policy import Policy
from guard.engine.reading import OutOfTime, PastLimit, Reading
from guard.engine.shells import READERS


def never() -> bool:
    return False


@dataclass(slots=True)
class _Facts:
    kind: ToolKind = ToolKind.UNKNOWN
    dangers: list[Finding] = field(default_factory=list)
    limits: tuple[Finding, ...] = ()
    exempt: bool = False
    written: tuple[FileTarget, ...] = ()
    deleted: tuple[FileTarget, ...] = ()
    timed_out: bool = False


def decide(
    action: Action,
    policy: Policy,
    machine: Machine,
    autopilot: bool,
    *,
    out_of_time: Callable[[], bool] = never,
) -> Decision:
    """Never raises. `out_of_time` is polled throughout, and ends the reading as `no_analizable`."""
    reading = Reading(machine, READERS, out_of_time)
    try:
        facts = _examine(action, policy, reading)
    except PastLimit as past:
        return Decision(
            Verdict.DENY, 0, (Finding("limite_excedido", variant=past.limit),), kind=ToolKind.EXECUTE
        )
    verdict, row, findings = _row(facts, autopilot)
    return Decision(
        verdict,
        row,
        findings,
        facts.limits,
        facts.kind,
        facts.written,
        facts.deleted,
        facts.timed_out,
        tuple(reading.steps),
    )


def _row(facts: _Facts, autopilot: bool) -> tuple[Verdict, int, tuple[Finding, ...]]:
    if any(map(dangers.is_forbidden, facts.dangers)):
        return Verdict.DENY, 1, dangers.gravest_first(facts.dangers)
    if facts.dangers:
        return Verdict.ASK, 2, dangers.gravest_first(facts.dangers)
    if autopilot:
        return Verdict.ALLOW, 3, ()
    if facts.kind is ToolKind.READ:
        return Verdict.ALLOW, 4, ()
    if facts.limits:
        return Verdict.DENY, 5, facts.limits
    if facts.exempt:
        return Verdict.ALLOW, 6, ()
    return Verdict.ASK, 7, ()


def _examine(action: Action, policy: Policy, reading: Reading) -> _Facts:
    facts = _Facts()
    is_console = False

    def read() -> None:
        nonlocal is_console
        declared = next(policy.index(reading.machine).tool_kinds.matches(action.tool), None)
        facts.kind, is_console = tools.read(action, declared, reading)

    def judge() -> None:
        context = Context(reading, reading.machine, policy, policy.index(reading.machine))
        changes = limits.local_changes(context)
        dangers.collect(action.tool, context, facts.dangers)
        facts.limits = limits.crossed(facts.kind, changes, context)
        facts.exempt = not facts.limits and limits.is_exempt(action.tool, facts.kind, is_console, context)
        if changes:
            facts.written, facts.deleted = limits.targets(changes, WRITES), limits.targets(changes, REMOVALS)

    # What was read before a failure is still judged: it may hold something forbidden.
    for stage in (read, judge):
        try:
            stage()
        except PastLimit:
            raise
        except Exception as error:
            facts.timed_out = facts.timed_out or isinstance(error, OutOfTime)
            failure = Finding("no_analizable", variant="timeout" if facts.timed_out else "failure")
            facts.dangers += [failure] * (failure not in facts.dangers)
            reading.start_afresh()
    return facts
