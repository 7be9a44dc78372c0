"""A prompt as it is read aloud. Secrets are masked: a room has other ears, and some voices run online."""

import asyncio
import contextlib

from django.utils.translation import gettext as _

from guard.live.case import safe_text
from guard.live.gate import Gate
from guard.live.prompts import Prompt

LONGEST_READ_COMMAND = 160
LOSS_PATIENCE_SECONDS = 3


async def reading_of(prompt: Prompt, gate: Gate) -> str:
    await _wait_for_loss(prompt, gate)
    case = prompt.case
    action = " ".join((case.masked_command or f"{safe_text(case.tool)}, {case.masked_arguments}").split())
    parts = [
        prompt.message,
        safe_text(prompt.loss).rstrip(".") + "." if prompt.loss else "",
        _("%(agent)s asks for: %(action)s.") % {"agent": case.agent, "action": action[:LONGEST_READ_COMMAND]},
        _("There is more on the screen.") if len(action) > LONGEST_READ_COMMAND else "",
        _("Say “confirm” or “no”.") if prompt.vital else _("Say “yes” or “no”."),
    ]
    return " ".join(filter(None, parts))


async def _wait_for_loss(prompt: Prompt, gate: Gate) -> None:
    changed = asyncio.Event()
    unsubscribe = gate.events.subscribe(lambda event: changed.set())
    try:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LOSS_PATIENCE_SECONDS):
                while prompt.case.decision.deleted and not prompt.loss and not prompt.claimed:
                    changed.clear()
                    await changed.wait()
    finally:
        unsubscribe()
