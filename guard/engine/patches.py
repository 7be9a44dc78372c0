"""The files that a patch changes: Codex's format, and unified diffs."""

import re

from guard.engine.call import Call
from guard.engine.effects import Does

_CODEX_LINE = re.compile(r"(?m)^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): *+([^\r\n]+)")
_DIFF_HEADER = re.compile(r"(?m)^--- (?:a/)?([^\t\r\n]+)[^\n]*\n\+\+\+ (?:b/)?([^\t\r\n]+)")
_CODEX_EFFECTS = {
    "Add File": Does.REPLACE,
    "Update File": Does.EDIT,
    "Delete File": Does.DELETE,
    "Move to": Does.REPLACE,
}


def is_patch(text: str) -> bool:
    return text.lstrip().startswith(("*** Begin Patch", "diff --git ", "--- "))


def read_patch(call: Call, text: str, folder: str = ".") -> bool:
    """Whether it named any file."""
    scope = call.scope.child()
    scope.change_folder(folder)
    before = len(call.effects)
    previous = ""
    for found in _CODEX_LINE.finditer(text):
        if found[1] == "Move to":
            call.touch_files(Does.MOVE_AWAY, scope.files(previous, literal=True))
        previous = found[2].strip()
        call.touch_files(_CODEX_EFFECTS[found[1]], scope.files(previous, literal=True))
    for found in () if previous else _DIFF_HEADER.finditer(text):
        old, new = found[1].strip(), found[2].strip()
        call.touch_files(
            Does.DELETE if new == "/dev/null" else Does.EDIT,
            scope.files(old if new == "/dev/null" else new, literal=True),
        )
    return len(call.effects) > before
