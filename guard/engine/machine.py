"""What the engine needs to know about the computer, handed to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from guard.engine.index import MachineIndex


def _unchanged(path: str) -> str:
    return path


@dataclass(frozen=True)
class Machine:
    windows: bool
    user_home: str
    jmax_home: str
    # JMAX's checkout and virtual environment, or its installed packages, scripts and interpreter.
    installation: tuple[str, ...] = ()
    # The running server, where there is one.
    pids: tuple[int, ...] = ()
    port: int = 8747
    command_line: str = ""
    # Names of the dashboard besides loopback.
    hosts: tuple[str, ...] = ()
    # Follows symbolic links in an absolute path. A path of another platform comes back unchanged.
    resolve: Callable[[str], str] = _unchanged

    @cached_property
    def index(self) -> MachineIndex:
        return MachineIndex(self)
