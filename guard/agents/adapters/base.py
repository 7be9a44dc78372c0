"""What the adapters share."""

import ntpath
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from guard.engine import Action, ToolKind

Payload = Mapping[str, Any]
Answer = dict[str, object] | None

PERMISSION_REQUEST = "PermissionRequest"
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


@dataclass(frozen=True)
class Call:
    action: Action
    session: str
    # The same for every hook that the client runs for this call.
    id: str = ""
    # The call that this one is a part of.
    parent: str = ""
    # What both of a call's events have in common, where the client sends a second one.
    essence: object = None
    # It passed the hook, and now the client wants a permission of its own.
    permission_request: bool = False
    leaves_sandbox: bool = False
    # The client's prompt is the tool itself: a question that only the user can answer.
    is_dialog: bool = False


class Adapter(ABC):
    # The first is the event that comes before every tool.
    events: tuple[str, ...]
    kinds: Mapping[str, ToolKind]

    @abstractmethod
    def read(self, payload: Payload) -> Call:
        """Raises BadAction."""

    @abstractmethod
    def answer(self, call: Call, allowed: bool, reason: str) -> Answer:
        """What the hook prints; None for nothing."""

    def action(self, tool: object, args: object, cwd: object) -> Action:
        action = Action.from_json({"tool": tool, "args": {} if args is None else args, "cwd": cwd})
        return replace(action, known_kind=self.kinds.get(action.tool))


def tool_kinds(**names: str) -> dict[str, ToolKind]:
    """From `read="Read Grep", write="Write"`. Bookkeeping counts as reading, as do subagents, whose own
    calls come to the hook."""
    return {name: ToolKind(kind) for kind, listed in names.items() for name in listed.split()}


def text(payload: Payload, *keys: str) -> str:
    """The first of these fields that holds some text."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def on_windows(cwd: str | None) -> bool:
    return bool(cwd and _WINDOWS_PATH.match(cwd))


def run_in(action: Action, folder: str) -> Action:
    """For a shell tool that names its own folder, which may be relative."""
    if not folder:
        return action
    paths = ntpath if on_windows(action.cwd) or on_windows(folder) else posixpath
    return replace(action, cwd=paths.join(action.cwd or "", folder))
