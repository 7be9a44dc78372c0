"""What the engine needs to know about the computer, handed to it."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Footprint:
    """Where one agent client keeps what registers JMAX's hook, and the ways to start it without."""

    # Its folder, in the user's home or in a project: `.name`.
    folder: str
    # What in that folder registers hooks or can switch them off, in lower case.
    files: tuple[str, ...]
    # Folders in it of which every file can.
    subfolders: tuple[str, ...] = ()
    # The names of its machine-wide settings folder, in lower case.
    managed_folders: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    # The variables that move its settings, each with its usual value if it has one.
    variables: Mapping[str, str | None] = field(default_factory=dict, hash=False)
    # Whether the argument at this position starts it without hooks.
    skips_hooks: Callable[[list[str], int], bool] = lambda args, position: False
    # The processes that it may run as, each a name or the start of a command line, in lower case.
    processes: tuple[str, ...] = ()
    # The like of `files` and `subfolders` outside that folder, each as the end of a path in lower case.
    elsewhere: tuple[str, ...] = ()
    # A pattern for the arguments that start it without hooks, and that mean something else to other clients.
    own_ways_out: str = ""


def _unchanged(path: str) -> str:
    return path


def _every_client() -> tuple[Footprint, ...]:
    """For a caller that names none. Looked up by name, since the engine imports nothing above itself."""
    return tuple(pkgutil.resolve_name("guard.integrations:FOOTPRINTS"))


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
    clients: tuple[Footprint, ...] = field(default_factory=_every_client)
    # The project around a working folder, with links followed, or "" where there is none.
    project_of: Callable[[str], str] = _unchanged
    # Whether this absolute path is a folder now.
    is_folder: Callable[[str], bool] = lambda path: False
    temporary_folders: tuple[str, ...] = ()
    # The text of the script at this absolute path, with `\n` for line endings; None if it cannot be read.
    read_file: Callable[[str], str | None] = lambda path: None
    # Makes a quicker `resolve` for one action, which may remember what it has seen.
    new_resolver: Callable[[], Callable[[str], str]] | None = None

    @cached_property
    def client_programs(self) -> frozenset[str]:
        return frozenset(name for client in self.clients for name in client.programs)
