"""A policy and a machine, arranged once for quick look-up."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from guard.engine import paths
from guard.engine.defaults import HOOK_FILES, OWN_NAMES, READ_ONLY_PRESET
from guard.engine.matching import LoosePrefixes, Prefixes, ToolPatterns

if TYPE_CHECKING:
    from guard.engine.machine import Machine
    from guard.engine.policy import Policy


def _spellings(path: str, machine: "Machine") -> set[str]:
    """As given, and with its links followed."""
    if path[:1] == "~":
        path = machine.user_home + path[1:]
    tidy = paths.normal(path)
    return {tidy, paths.normal(machine.resolve(tidy))} if path and paths.is_known(tidy) else set()


def _places(given: Iterable[str], machine: "Machine") -> paths.Places:
    return paths.Places(paths.key(spelling) for path in given for spelling in _spellings(path, machine))


def root_key(path: str) -> str:
    """A write root allows, so its case is ignored only where the file system surely ignores it."""
    return paths.key(path) if paths.on_drive(path)[1:2] == ":" or path.startswith("//") else path


class MachineIndex:
    def __init__(self, machine: "Machine") -> None:
        self.jmax_home = _places([machine.jmax_home], machine)
        self.installation = _places(machine.installation, machine)
        self.own = _places([machine.jmax_home, *machine.installation], machine)
        # The user's settings are often links into a folder of dotfiles.
        settings = (f"~/{folder}/{name}" for folder, files in HOOK_FILES.items() for name in files)
        self.hook_files = _places(settings, machine)
        self.user_homes = frozenset(map(paths.key, _spellings(machine.user_home, machine)))
        self.hosts = frozenset(host.lower().strip("[]") for host in machine.hosts)


class PolicyIndex:
    def __init__(self, policy: "Policy", machine: "Machine") -> None:
        self.machine = machine
        self.whitelist = Prefixes(policy.whitelist)
        exempt = (*policy.never_confirm.commands, *policy.grants.commands)
        preset = frozenset(READ_ONLY_PRESET)
        self.exempt_commands = Prefixes(entry for entry in exempt if entry not in preset)
        self.exempt_reads = Prefixes(entry for entry in exempt if entry in preset)
        self.exempt_tools = ToolPatterns(
            (tool, True) for tool in (*policy.never_confirm.tools, *policy.grants.tools)
        )
        self.tool_kinds = ToolPatterns(policy.tool_kinds)
        self.own_names = frozenset(name.lower() for name in (*OWN_NAMES, *policy.own_names))
        self.write_roots = paths.Places(
            root_key(spelling) for root in policy.write_roots for spelling in _spellings(root, machine)
        )
        self.sentences = {
            paths.key(spelling): sentence
            for path, sentence in policy.protected_paths
            for spelling in _spellings(path, machine)
        }
        self.protected = paths.Places(self.sentences)
        self.command_rules = LoosePrefixes(
            (rule.pattern, rule) for rule in policy.rules if rule.kind == "command"
        )
        self.tool_rules = ToolPatterns((rule.pattern, rule) for rule in policy.rules if rule.kind == "tool")
