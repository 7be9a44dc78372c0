"""What loading either speech model takes: a thread, and words for its progress and its failure."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from channels_bridge.voice.model_files import Progress
from guard.live.case import safe_text
from guard.wording.display import one_line

T = TypeVar("T")

PROGRESS_STEP = 5


async def in_thread(work: Callable[[], T]) -> T:
    """A daemon thread, where an executor's would make Ctrl+C wait for a download to end."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="voice", daemon=True).start()
    return await asyncio.wrap_future(result)


async def load(work: Callable[[Progress], T], progress: Progress) -> T:
    """`work` runs in a thread, and `progress` on the event loop."""
    loop, over = asyncio.get_running_loop(), False

    def from_the_thread(done: int, total: int) -> None:
        # The hub's progress bar reports once more when it is collected, long after a failure.
        loop.call_soon_threadsafe(lambda: None if over else progress(done, total))

    try:
        return await in_thread(lambda: work(from_the_thread))
    finally:
        over = True


def figures(done: int, total: int) -> dict[str, int]:
    return {"percent": 100 * done // total // PROGRESS_STEP * PROGRESS_STEP, "size": round(total / 1e6)}


def cause_of(error: Exception) -> str:
    """The hub, the disk and the model's runtime each fail in ways of their own."""
    return one_line(safe_text(str(error).partition("\n")[0] or type(error).__name__), 160)
