"""The autopilot switch. It exists in this object and nowhere else, so every start is off."""

import math
import secrets
import time


class Switch:
    def __init__(self) -> None:
        # A request to turn on names both, so one made before a restart or a later change is void.
        self.boot = secrets.token_hex(8)
        self.revision = 0
        self._on = False
        self._deadline: tuple[float, float] | None = None

    @property
    def is_on(self) -> bool:
        return self._on and not self.overdue

    @property
    def overdue(self) -> bool:
        """A timed flight has run out, and nobody has been told yet."""
        return self.seconds_left == 0

    @property
    def seconds_left(self) -> int | None:
        if (deadline := self._deadline) is None:
            return None
        # The wall clock counts time asleep; the monotonic one cannot be set back. The sooner wins.
        return max(0, math.ceil(min(deadline[0] - time.time(), deadline[1] - time.monotonic())))

    def turn_on(self, seconds: int | None) -> None:
        self._deadline = None if seconds is None else (time.time() + seconds, time.monotonic() + seconds)
        self._on = True
        self.revision += 1

    def turn_off(self) -> bool:
        """Returns whether it was on. Either way, every earlier request to turn on is now void."""
        was_on, self._on, self._deadline = self._on, False, None
        self.revision += 1
        return was_on
