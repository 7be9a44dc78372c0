"""Any tool: its effects, inferred from its name and from its arguments at any depth."""

import json
from collections.abc import Mapping
from functools import lru_cache

from guard.engine.action import Action, ToolKind
from guard.engine.reading.call import Call
from guard.engine.reading.scope import READERS, Scope
from guard.engine.reading.state import MOST_COMMAND_BYTES, Reading
from guard.engine.terms import paths
from guard.engine.terms.effects import MAYBE, NAMED, OPEN, READS, SURE, Does, Reach
from guard.engine.terms.words import UNKNOWN, names, without_holes
from guard.engine.tools import code, commands, files, resources, system
from guard.engine.tools.fields import Fields, Role
from guard.engine.tools.intent import Intent, intent_of
from guard.engine.tools.vocabulary import VERBS, Verb, words_of

_DECLARED_VERBS = {ToolKind.DELETE: Verb.DELETE, ToolKind.WRITE: Verb.EDIT, ToolKind.EXECUTE: Verb.EXECUTE}
_NOT_WALKED = (Role.TEXT, Role.ENVIRONMENT, Role.QUERY)
# Nearly every call is one of these, and needs no walk.
_PLAIN_CONSOLE_FIELDS = names("command description timeout run_in_background is_background")


@lru_cache(maxsize=32)
def _folder(cwd: str) -> str:
    return paths.normal(without_holes(cwd))


def read(action: Action, declared: ToolKind | None, reading: Reading) -> tuple[ToolKind, bool]:
    """Adds the action's steps to the reading. Returns its kind, and whether it is just a console."""
    cwd = _folder(action.cwd) if action.cwd else UNKNOWN
    intent = intent_of(action.tool)
    stated = declared or action.known_kind
    if stated:
        intent = _as_stated(intent, declared, action.known_kind)
    command = action.args.get("command")
    if isinstance(command, str) and intent.is_console and action.args.keys() <= _PLAIN_CONSOLE_FIELDS:
        if action.shell:
            commands.check_length(command)
            READERS[action.shell](without_holes(command), Scope(reading, action.shell, cwd), None)
        else:
            commands.read_line(without_holes(command), intent, Scope(reading, "tool", cwd), [])
        return ToolKind.EXECUTE, True
    walk = _Walk(action)
    walk.visit(action.args, intent, Scope(reading, "tool", cwd))
    if walk.ran_command or walk.ran_code:
        reading.runs_given_code = True
        is_console = (stated or intent.kind) is ToolKind.EXECUTE and not (walk.ran_code or walk.has_effects)
        # Another tool may do more than the command that it carries.
        for step in walk.steps:
            step.reach = READS if is_console and intent.is_console else OPEN
        return ToolKind.EXECUTE, is_console
    kind = next((kind for kind in walk.kinds if kind is not ToolKind.READ), ToolKind.READ)
    kind = stated or (ToolKind.WRITE if kind is ToolKind.READ and walk.has_effects else kind)
    reach = _reach(kind, intent, walk)
    for step in walk.steps:
        step.reach = reach
    return kind, False


def _as_stated(intent: Intent, declared: ToolKind | None, known: ToolKind | None) -> Intent:
    stated = declared or known
    if known is ToolKind.READ or (stated is ToolKind.READ and not intent.verbs):
        return intent._replace(verbs=frozenset({Verb.READ}))
    if stated in _DECLARED_VERBS and (declared or not intent.verbs):
        # A declaration adds to what the name says, and takes nothing away.
        return intent._replace(verbs=intent.verbs - {Verb.READ} | {_DECLARED_VERBS[stated]})
    return intent


def _reach(kind: ToolKind, intent: Intent, walk: "_Walk") -> Reach:
    if kind in (ToolKind.READ, ToolKind.SEND):
        return READS if kind is ToolKind.READ and not walk.has_effects else NAMED
    names_files = any(
        effect.file and effect.does is not Does.READ for step in walk.steps for effect in step.effects
    )
    is_a_file_tool = walk.action.known_kind is kind or files.is_plain(intent)
    return NAMED if kind in (ToolKind.WRITE, ToolKind.DELETE) and names_files and is_a_file_tool else OPEN


class _Walk:
    __slots__ = ("action", "has_effects", "kinds", "ran_code", "ran_command", "steps")

    def __init__(self, action: Action) -> None:
        self.action = action
        self.kinds: list[ToolKind] = []
        # The tool's own, without those of the commands that it carries.
        self.steps: list[Call] = []
        self.ran_command = self.ran_code = self.has_effects = False

    def visit(self, args: Mapping[str, object], intent: Intent, scope: Scope, top: bool = True) -> None:
        fields = Fields(args, scope.reading)
        inherited, intent = intent, _with_actions(fields, intent)
        states_intent = top or intent.verbs != inherited.verbs
        if states_intent:
            self.kinds.append(intent.kind)
        scope = commands.scope_for(fields, intent, scope)
        self._infer(fields, intent, scope, states_intent)
        for role, pairs in fields.by_role.items():
            if role not in _NOT_WALKED and not files.is_content(role, pairs, intent):
                for _, value in pairs:
                    self._visit_value(_decoded(value) if role is Role.ARGUMENTS else value, intent, scope)

    def _visit_value(self, value: object, intent: Intent, scope: Scope) -> None:
        scope.reading.tick()
        if isinstance(value, dict):
            self.visit(value, intent, scope, top=False)
        elif isinstance(value, list):
            for item in value:
                self._visit_value(item, intent, scope)

    def _infer(self, fields: Fields, intent: Intent, scope: Scope, states_intent: bool) -> None:
        step = Call(scope, self.action.tool)
        files.read_patches(step, fields, intent)
        resources.infer(step, fields, intent, states_intent)
        if not system.infer(step, fields, intent, states_intent):
            files.infer(step, fields, intent)
        if fields.flag(Role.DRY_RUN):
            # A tool may ignore the flag, so JMAX's own files and the write roots are still watched.
            step.effects[:] = [effect for effect in step.effects if effect.file is not None]
            for effect in step.effects:
                effect.dry_run = effect.certainty is SURE and not effect.replaces_link
        self.has_effects |= any(
            effect.does is not Does.READ and effect.certainty is not MAYBE for effect in step.effects
        )
        if not step.effects and not states_intent:
            scope.reading.steps.pop()
        else:
            self.steps.append(step)
        ran_script, ran_code = code.read(fields, intent, scope, self.action.shell)
        self.ran_command |= commands.read(fields, intent, scope, self.action.shell) or ran_script
        self.ran_code |= ran_code


def _with_actions(fields: Fields, intent: Intent) -> Intent:
    actions = fields.strings(Role.ACTION)
    # Verbs that were only declared for it hide nothing.
    unnamed = not intent.said
    if Role.ARGUMENTS in fields.by_role and (unnamed or not intent.verbs - {Verb.EXECUTE}):
        # A call to another tool: {"name": …, "arguments": …}.
        actions += fields.strings(Role.NAME)
    for key, value in fields.by_role.get(Role.OTHER, ())[:8] if unnamed else ():
        # {"delete": "a.txt"}
        if VERBS.get(key.lower()) in (Verb.DELETE, Verb.POWER) and value and not isinstance(value, dict):
            actions.append(key)
    if not intent.is_console:
        # An editor's `command` is "create" or "view", and a virtual machine's is "reboot".
        verbs = [text for text in fields.strings(Role.COMMAND) if len(text) < 20 and " " not in text]
        verbs = [text for text in verbs if not VERBS.keys().isdisjoint(words_of(text))]
        if verbs and commands.names_an_action(fields, intent):
            actions += verbs
            del fields.by_role[Role.COMMAND]
    for action in actions[:8]:
        if len(action) < 100 and action.count(" ") < 3:
            intent = intent.refined(action)
    return intent


def _decoded(value: object) -> object:
    """Some clients send a tool's arguments as a JSON string."""
    if isinstance(value, str) and value.startswith("{") and len(value) < MOST_COMMAND_BYTES:
        try:
            return json.loads(value)
        except ValueError:
            return None
    return value
