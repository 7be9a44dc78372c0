"""The Python client, blocking and async."""

import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from guard.client.arguments import plain
from guard.client.language import gettext as _
from guard.client.transport import JmaxError, Line, request

T = TypeVar("T")
Shell = Literal["bash", "powershell", "cmd"]
Arguments = Mapping[str, object] | None
Folder = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Decision:
    verdict: Literal["allow", "ask", "deny"]
    vital: bool
    reasons: tuple[str, ...]
    message: str
    decided_by: str

    @property
    def allowed(self) -> bool:
        return self.verdict == "allow"

    def __bool__(self) -> bool:
        """So that `if client.authorize(…):` means what it says."""
        return self.allowed


class Denied(JmaxError):
    """A guarded function was not run. The message is written for the agent."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return self.decision.message


def action(tool: str, args: Arguments, shell: Shell | None = None, cwd: Folder = None) -> dict[str, object]:
    folder = os.getcwd() if cwd is None else os.fspath(cwd)
    return {"tool": tool, "args": plain(args or {}), "shell": shell, "cwd": folder}


def ask(
    route: str, payload: Mapping[str, object], url: str | None, token: str | None, line: Line | None = None
) -> Decision:
    answer = request("POST", f"/api/v1/{route}", payload, url=url, token=token, timeout=None, line=line)
    try:
        reasons = tuple(answer["reasons"])
        return Decision(answer["verdict"], answer["vital"], reasons, answer["message"], answer["decided_by"])
    except (KeyError, TypeError):
        raise JmaxError(_("The server's answer is not a JMAX decision.")) from None


@dataclass(frozen=True)
class Client:
    """`url` and `token` default to JMAX_URL and JMAX_TOKEN, then to this computer's server."""

    url: str | None = None
    token: str | None = field(default=None, repr=False)

    def authorize(
        self, tool: str, args: Arguments = None, *, shell: Shell | None = None, cwd: Folder = None
    ) -> Decision:
        """Allow or deny, after waiting for the owner if need be."""
        return ask("authorize", action(tool, args, shell, cwd), self.url, self.token)

    def decide(
        self, tool: str, args: Arguments = None, *, shell: Shell | None = None, cwd: Folder = None
    ) -> Decision:
        """What the verdict would be. Nobody is asked."""
        return ask("decide", action(tool, args, shell, cwd), self.url, self.token)

    def status(self) -> dict[str, Any]:
        return request("GET", "/api/v1/status", url=self.url, token=self.token)

    def autopilot_off(self) -> None:
        request("POST", "/api/v1/autopilot/off", url=self.url, token=self.token)


@dataclass(frozen=True)
class AsyncClient:
    """`Client` for asyncio. Cancelling `authorize` withdraws its prompt."""

    url: str | None = None
    token: str | None = field(default=None, repr=False)

    async def authorize(
        self, tool: str, args: Arguments = None, *, shell: Shell | None = None, cwd: Folder = None
    ) -> Decision:
        payload, line = action(tool, args, shell, cwd), Line()
        try:
            return await _in_own_thread(lambda: ask("authorize", payload, self.url, self.token, line))
        finally:
            line.hang_up()

    async def decide(
        self, tool: str, args: Arguments = None, *, shell: Shell | None = None, cwd: Folder = None
    ) -> Decision:
        payload = action(tool, args, shell, cwd)
        return await _in_own_thread(lambda: ask("decide", payload, self.url, self.token))

    async def status(self) -> dict[str, Any]:
        return await _in_own_thread(Client(self.url, self.token).status)

    async def autopilot_off(self) -> None:
        await _in_own_thread(Client(self.url, self.token).autopilot_off)


async def _in_own_thread(work: Callable[[], T]) -> T:
    """Not in the loop's small pool, which a few waiting prompts would fill."""
    import asyncio

    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
