"""The readers' shortcuts for plain commands and tidy paths give what the long way gives."""

import random
import re

import pytest

from guard.engine.shells import bash_syntax, cmd, powershell_syntax
from guard.engine.terms import paths
from tests.engine.support import ALL_PACKS, CASE_FILES, PROJECT, WINDOWS_PROJECT, command, judge, read_cases

SHORTCUTS = [
    (bash_syntax, "_BARE_COMMAND _PLAIN_COMMAND _SIMPLE_TARGET _COMMAND_END _ONLY_SPACES"),
    (powershell_syntax, "_PLAIN_COMMAND"),
    (cmd, "_PLAIN_COMMAND"),
    (paths, "TIDY_ON_WINDOWS"),
]
PROGRAMS = "rm del cp copy Remove-Item Copy-Item move cat echo cd rem set if iex rd"
WORDS = r"""a a.txt a. .a .. . ./a .\a a\b a/b a\ a/ /etc/hosts /dev/null HKLM hkcu\x C:\Windows c: ~
    *.py -r -Recurse -Path:a /s /q a=b a,b 1 2>a > >> < <<E 'b' "c" $x %x% --% -- ; & && | ( ) { } # é nul"""


def generated(count):
    chance = random.Random(7)
    for _ in range(count):
        words = chance.choices(WORDS.split() * 2 + PROGRAMS.split() + ["\n"], k=chance.randint(1, 5))
        text = chance.choice(PROGRAMS.split()) + "".join(
            chance.choice([" "] * 6 + ["", "  "]) + w for w in words
        )
        cwd = chance.choice([PROJECT, WINDOWS_PROJECT, "/", "C:\\"])
        yield command(text, chance.choice(["bash", "powershell", "cmd"]), cwd)


def reading_of(action):
    decision = judge(action, ALL_PACKS, autopilot=False)
    steps = [(step.typed, step.args, step.excerpt, step.reach, step.effects) for step in decision.steps]
    return action, decision, decision.changes, steps


@pytest.mark.slow
def test_a_shortcut_changes_no_reading(monkeypatch):
    actions = [action for action, _ in read_cases(*CASE_FILES)] + list(generated(4000))
    quick = [reading_of(action) for action in actions]
    for module, patterns in SHORTCUTS:
        for name in patterns.split():
            monkeypatch.setattr(module, name, re.compile("(?!)"))
    monkeypatch.setattr(paths, "is_tidy", lambda path: False)
    assert [reading for reading in quick if reading_of(reading[0]) != reading] == []
