"""Readers of source text. They know syntax, and leave each program to the catalog."""

from guard.engine.reading import Reader
from guard.engine.shells import bash, cmd, powershell, python, scripts

READERS: dict[str, Reader] = {
    "bash": bash.read,
    "powershell": powershell.read,
    "cmd": cmd.read,
    "python": python.read,
    "applescript": scripts.read_applescript,
    **dict.fromkeys(scripts.LANGUAGES, scripts.read),
}
