"""The engine's answer: facts only. `guard.wording` turns them into sentences."""

from dataclasses import dataclass, field
from enum import StrEnum

from guard.engine.action import ToolKind
from guard.engine.reasons import Row
from guard.engine.terms.changes import Changes
from guard.engine.terms.effects import Step


class Verdict(StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


@dataclass(frozen=True, slots=True)
class Finding:
    reason: str
    # What is hit: a path, a process, a key. For the whitelist, the entry that would list the command.
    target: str = ""
    # Which of the reason's sentences applies.
    variant: str = ""
    # The piece of the command that caused it, as it was typed.
    excerpt: str = ""
    # The owner's own words, for a protected path or a rule.
    sentence: str = ""
    # The target is spelled as it was typed, since its value cannot be worked out.
    unknown: bool = False
    # The variables or substitutions that lead to this target by being empty.
    if_empty: tuple[str, ...] = ()
    # How many more of its reason and variant were found than are kept.
    more: int = 0
    # The script that holds it, and the line, from 1. Empty for what the command itself does.
    script: str = ""
    line: int = 0


@dataclass(frozen=True, slots=True)
class FileTarget:
    """A file or folder on this machine. `path` is absolute."""

    path: str
    recursive: bool = False
    # `path` is a glob pattern.
    wildcard: bool = False
    # Only some of what is under `path` is hit, chosen by a listing or a filter.
    partial: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    row: Row
    # Why it stopped, gravest first. Empty for an allow, and for an ordinary question that crosses no limit.
    findings: tuple[Finding, ...] = ()
    # The limits that the action crosses, whatever the switch says.
    limits: tuple[Finding, ...] = ()
    kind: ToolKind = ToolKind.UNKNOWN
    written: tuple[FileTarget, ...] = ()
    deleted: tuple[FileTarget, ...] = ()
    # The time budget ended the reading; a longer one might decide otherwise.
    timed_out: bool = False
    # The commands that were found, each with its effects.
    steps: tuple[Step, ...] = field(default=(), compare=False, repr=False)
    # What went wrong inside the engine, behind a `no_analizable`.
    errors: tuple[Exception, ...] = field(default=(), compare=False, repr=False)
    changes: Changes = field(default=Changes(), compare=False, repr=False)
    # Its only dangers are deletes or discards that a saved copy would make reversible.
    savable: bool = field(default=False, compare=False)
    # It rests on what some file holds, or on its absence, which may change while a prompt waits.
    read_files: bool = field(default=False, compare=False)
    # For a vital question: the files that the command itself deletes one by one.
    lone_deletes: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def needs_copy(self) -> bool:
        """`saved_deletes` made it ordinary, so it may run only once its copy is whole."""
        return self.savable and self.row.is_ordinary

    @property
    def vital(self) -> bool:
        return self.row == Row.VITAL

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(str(finding.reason) for finding in self.findings))
