"""The decision table. The first row that applies gives the verdict."""

from collections.abc import Callable

from guard.engine import dangers, limits, programs, tools  # noqa: F401  (programs fills the catalog)
from guard.engine.action import Action, ToolKind
from guard.engine.dangers.context import Context
from guard.engine.decision import Decision, FileTarget, Finding, Verdict
from guard.engine.machine import Machine
from guard.engine.policy import Policy
from guard.engine.reading import OutOfTime, PastLimit, Reading
from guard.engine.shells import READERS


def never() -> bool:
    return False


class Facts:
    """Filled in as they are learnt, so that a failure keeps those that came before it."""

    kind = ToolKind.UNKNOWN
    is_console = False
    limits: tuple[Finding, ...] = ()
    exempt = False
    written: tuple[FileTarget, ...] = ()
    deleted: tuple[FileTarget, ...] = ()
    timed_out = False

    def __init__(self) -> None:
        self.dangers: list[Finding] = []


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
        facts = _examine(action, policy, autopilot, reading)
    except PastLimit as past:
        return Decision(
            Verdict.DENY, 0, (Finding("limite_excedido", variant=past.limit),), kind=ToolKind.EXECUTE
        )
    verdict, row, findings = _row(facts, autopilot)
    # Each step refers to the reading; without the way back, no cycle is left for the collector.
    steps, reading.steps = tuple(reading.steps), []
    return Decision(
        verdict,
        row,
        findings,
        facts.limits,
        facts.kind,
        facts.written,
        facts.deleted,
        facts.timed_out,
        steps,
    )


def _row(facts: Facts, autopilot: bool) -> tuple[Verdict, int, tuple[Finding, ...]]:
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


def _read(facts: Facts, action: Action, policy: Policy, autopilot: bool, reading: Reading) -> None:
    declared = None
    if policy.tool_kinds:
        declared = next(policy.index(reading.machine).tool_kinds.matches(action.tool), None)
    facts.kind, facts.is_console = tools.read(action, declared, reading)


def _judge(facts: Facts, action: Action, policy: Policy, autopilot: bool, reading: Reading) -> None:
    context = Context(reading, policy)
    changes = limits.local_changes(context)
    dangers.collect(action.tool, context, facts.dangers)
    facts.limits = limits.crossed(facts.kind, changes, context)
    if not autopilot and not facts.limits:
        facts.exempt = limits.is_exempt(action.tool, facts.kind, facts.is_console, context)
    if changes:
        facts.written, facts.deleted = limits.targets(changes)


STAGES = (_read, _judge)


def _examine(action: Action, policy: Policy, autopilot: bool, reading: Reading) -> Facts:
    facts = Facts()
    # What was read before a failure is still judged: it may hold something forbidden.
    for stage in STAGES:
        try:
            stage(facts, action, policy, autopilot, reading)
        except PastLimit:
            raise
        except Exception as error:
            facts.timed_out = facts.timed_out or isinstance(error, OutOfTime)
            failure = Finding("no_analizable", variant="timeout" if facts.timed_out else "failure")
            if failure not in facts.dangers:
                facts.dangers.append(failure)
            reading.start_afresh()
    return facts
