"""Tells a waiting hook when to give up."""

import os
import select
import sys
import time

LOOK_EVERY_SECONDS = 0.5


def wait_for_the_end(parent: int | None, seconds: float) -> None:
    """Returns when the time is up or the client has gone. A shell between the two can outlive the client."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and (parent is None or parent == os.getppid()) and _someone_listens():
        time.sleep(LOOK_EVERY_SECONDS)


def _someone_listens() -> bool:
    if sys.platform != "win32" and hasattr(select, "poll"):
        output = select.poll()
        output.register(1, select.POLLHUP)
        return not output.poll(0)
    try:
        # Without poll, only a write shows that a pipe has lost its reader. Clients trim the blanks.
        os.write(2, b" ")
    except OSError:
        return False
    return True
