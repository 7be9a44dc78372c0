"""The shape of a bash script."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from guard.engine.terms.origins import Origin


@dataclass(slots=True)
class Bare:
    """Unquoted text, in which `~`, braces and wildcards are special."""

    text: str


@dataclass(slots=True)
class Parameter:
    name: str
    quoted: bool
    # `${name:-word}` has the operator `:-`; an index is `[`.
    operator: str = ""
    word: "Word" = ""


@dataclass(slots=True)
class Substitution:
    body: "list[Node]"
    source: str
    quoted: bool
    # `$(`, `<(`, `>(`, or `$((` for arithmetic.
    opener: str = "$("


Part = str | Bare | Parameter | Substitution
# A plain string is final text.
Word = str | list[Part]


@dataclass(slots=True)
class Redirect:
    operator: str
    # The file or, for a heredoc or here-string, the text.
    word: Word
    descriptor: str = ""


@dataclass(slots=True)
class Assignment:
    name: str
    words: list[Word]
    array: bool
    appends: bool


@dataclass(slots=True)
class Command:
    words: Sequence[Word]
    assignments: Sequence[Assignment]
    redirects: Sequence[Redirect]
    source: str
    # The separator that follows it.
    then: str = ""
    origin: Origin | None = None
    # Its words again, where there is nothing else to it and they need no expanding.
    plain: list[str] | None = None


@dataclass(slots=True)
class Pipeline:
    stages: "list[Node]"
    source: str
    then: str = ""


@dataclass(slots=True)
class Group:
    """Braces, a subshell, a condition or a loop: any of its commands may run."""

    body: "list[Node]"
    subshell: bool = False
    # Words that are expanded first; a `for` gives each of them to `variable`.
    words: list[Word] = field(default_factory=list)
    variable: str = ""
    redirects: list[Redirect] = field(default_factory=list)
    repeats: bool = False
    arithmetic: bool = False
    then: str = ""


@dataclass(slots=True)
class Function:
    name: str
    body: "Node"
    then: str = ""


Node = Command | Pipeline | Group | Function
