"""The decision table."""

from collections.abc import Callable

from guard.engine.action import Action
from guard.engine.decision import Decision, Finding, Verdict
from guard.engine.machine import Machine
from guard.engine.policy import Policy


def decide(
    action: Action,
    policy: Policy,
    machine: Machine,
    autopilot: bool,
    *,
    out_of_time: Callable[[], bool] = lambda: False,
) -> Decision:
    """Nothing can be read yet, so everything fails closed."""
    return Decision(Verdict.ASK, 2, (Finding("no_analizable", variant="failure"),))
