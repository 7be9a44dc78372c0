"""Values as a shell would pass them on.

A value is a plain string. What cannot be known before running is a *hole*: one private-use character
that stands for a `Flow`. So it survives joining, quoting and nested shells like any other character.
"""

import re
from functools import cache
from typing import NamedTuple

from guard.engine.terms.effects import File, Selector

FIRST_HOLE = 0xF0000
MOST_HOLES = 0xFFFD
UNKNOWN = chr(FIRST_HOLE)
HOLE = re.compile("[\U000f0000-\U000ffffd]")
_WILDCARD = re.compile(r"[*?]|\[\w-\w\]")
# Holes, and the non-characters that readers use as marks.
_RESERVED = re.compile("[\U000f0000-\U000ffffd\ufdd0-\ufdef]+")


class Flow(NamedTuple):
    """What is known of a command's output."""

    text: str | None = None
    download: bool = False
    # It lists these files; an empty tuple is a listing of files that are not known.
    files: tuple[File, ...] | None = None
    # It lists the processes that pass these tests.
    processes: tuple[Selector, ...] | None = None
    # The commands that made it, as typed.
    source: str = ""
    # What a PowerShell object stands for: a WMI class, a disk, a user.
    label: str = ""
    # It is what these files hold, one after another.
    contents_of: tuple[str, ...] = ()

    def as_guess(self) -> "Flow":
        """It may list other files than these."""
        if not self.files or all(file.guessed for file in self.files):
            return self
        return self._replace(files=tuple(file._replace(guessed=True) for file in self.files))


OPAQUE = Flow()
ONE_VALUE = Flow(text=UNKNOWN)
DOWNLOAD = Flow(download=True)


class Glob(str):
    """A word with a wildcard that the shell would expand."""

    __slots__ = ()


class Quoted(str):
    """A PowerShell string that only looks like a parameter."""

    __slots__ = ()


class Spelled(str):
    """A cmd word that remembers its quotes, since each Windows program splits its own command line."""

    spelling: str


class Block(str):
    """The text of a PowerShell script block, and what it prints."""

    flow = OPAQUE


class Table(str):
    """A PowerShell hash table, with lower-case keys."""

    entries: dict[str, str]


class Many(str):
    """A list of values. As a string it is the items joined by spaces."""

    items: tuple[str, ...]

    def __new__(cls, items: list[str]) -> "Many":
        many = super().__new__(cls, " ".join(items))
        many.items = tuple(flattened(items))
        return many


def flattened(values: list[str]) -> list[str]:
    flat: list[str] = []
    for value in values:
        flat += value.items if isinstance(value, Many) else (value,)
    return flat


def has_hole(text: str) -> bool:
    return not text.isascii() and HOLE.search(text) is not None


def without_holes(text: str) -> str:
    """Makes outside text safe to read: nothing in it can pass for a hole."""
    return text if text.isascii() else _RESERVED.sub("\ufffd", text)


def shown(text: str) -> str:
    return text if text.isascii() else HOLE.sub("…", text)


@cache
def names(text: str) -> frozenset[str]:
    """A set of words, written as one constant string."""
    return frozenset(text.split())


def has_wildcard(text: str) -> bool:
    """As a Windows program reads it. `\\\\?\\` starts a long path, and `[0-9]` is PowerShell's range."""
    if "*" not in text and "?" not in text and "[" not in text:
        return False
    return _WILDCARD.search(text, 3 * text.startswith(("\\\\?\\", "//?/"))) is not None
