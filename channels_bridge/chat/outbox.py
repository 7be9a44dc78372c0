"""What waits to be sent to one chat: at the platform's pace, the most urgent first, retried until it goes."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from enum import IntEnum

from channels_bridge.chat.errors import ChatError

logger = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 15.0
# Whatever else comes in waits behind an answer to a message whose receipt is awaited.
RECEIPT_SECONDS = 5.0
_PROBE = "probe"

Send = Callable[[], Awaitable[object]]


class Rank(IntEnum):
    # The server is stopping, and no prompt will be answered.
    LAST_WORD = -1
    VITAL = 0
    # The owner has just done something and is looking at the chat, or the switch has moved.
    AWAITED = 1
    ORDINARY = 2
    # Nobody waits for it.
    SPARE = 3


@dataclass(eq=False)
class _Job:
    rank: Rank
    send: Send


def longer(pause: float) -> float:
    return min(max(1.0, 2 * pause), LONGEST_PAUSE_SECONDS)


class Outbox:
    def __init__(
        self,
        seconds_between: float,
        outcome: Callable[[ChatError | None], None] = lambda error: None,
        probe: Send | None = None,
    ) -> None:
        """`outcome` is told how each attempt went. `probe` tries the way when there is nothing to send."""
        self._seconds_between, self._outcome, self._probe = seconds_between, outcome, probe
        self._jobs: dict[Hashable, _Job] = {}
        self._sending = False
        self._receipt_due = 0.0
        self._filled, self._mended, self._attempted = asyncio.Event(), asyncio.Event(), asyncio.Event()

    def __len__(self) -> int:
        return len(self._jobs)

    def put(self, key: Hashable, rank: Rank, send: Send) -> None:
        """A job with the same key is replaced, and keeps its place and its urgency."""
        earlier = self._jobs.get(key)
        self._jobs[key] = _Job(min(rank, earlier.rank) if earlier else rank, send)
        self._filled.set()

    def drop(self, key: Hashable) -> None:
        self._jobs.pop(key, None)

    def clear(self) -> None:
        self._jobs.clear()

    def try_now(self) -> None:
        """There will be an outcome soon, even with nothing to send."""
        self._doubt()
        self._mended.set()

    def _doubt(self) -> None:
        if self._probe:
            self.put(_PROBE, Rank.SPARE, self._probe)

    async def flush(self) -> None:
        """Returns once all that somebody waits for has gone."""
        self._mended.set()
        while self._sending or any(job.rank < Rank.SPARE for job in self._jobs.values()):
            self._attempted.clear()
            await self._attempted.wait()

    async def receipt(self) -> None:
        """Waits a little for the send under way: an answer to a message can overtake its id."""
        if self._sending:
            self._attempted.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(self._receipt_due):
                    await self._attempted.wait()

    async def run(self) -> None:
        pause = 0.0
        while True:
            while not self._jobs:
                self._filled.clear()
                await self._filled.wait()
            self._mended.clear()
            key, job = min(self._jobs.items(), key=lambda item: item[1].rank)
            doubt = self._jobs.get(_PROBE)
            error = await self._attempt(key, job)
            self._outcome(error)
            pause = longer(pause) if error else 0.0
            if error:
                # The job may be dropped meanwhile, and the fault must not outlast its cause.
                self._doubt()
            elif self._jobs.get(_PROBE) is doubt:
                self.drop(_PROBE)
            if error or key != _PROBE:
                await asyncio.sleep(max(self._seconds_between, error.retry_after if error else 0))
            if error and not error.retry_after:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(pause - self._seconds_between):
                        await self._mended.wait()

    async def _attempt(self, key: Hashable, job: _Job) -> ChatError | None:
        """Returns the error if the job is to be tried again."""
        self._sending = True
        self._receipt_due = asyncio.get_running_loop().time() + RECEIPT_SECONDS
        try:
            await job.send()
        except ChatError as error:
            if not error.permanent:
                return error
            logger.warning("A chat refused a message: %s", error)
        except Exception:
            logger.exception("A chat's message could not be made")
        finally:
            self._sending = False
            self._attempted.set()
        if self._jobs.get(key) is job:
            self.drop(key)
        return None
