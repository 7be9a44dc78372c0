"""The console commands and the code that a tool's arguments carry."""

import re

from guard.engine import paths
from guard.engine.call import excerpt_of, run
from guard.engine.effects import Does
from guard.engine.options import with_wildcards
from guard.engine.programs.shells import posix_line
from guard.engine.reading import MOST_COMMAND_BYTES, PastLimit
from guard.engine.scope import Scope
from guard.engine.tools import vocabulary as known
from guard.engine.tools.fields import Fields, Role
from guard.engine.tools.intent import Intent
from guard.engine.tools.vocabulary import Verb
from guard.engine.variables import note_assignment
from guard.engine.words import UNKNOWN, names, without_holes

_SHELLS = {
    **dict.fromkeys(names("bash sh zsh shell fish"), "bash"),
    **dict.fromkeys(names("powershell pwsh ps1"), "powershell"),
    **dict.fromkeys(names("cmd bat batch"), "cmd"),
}
_LANGUAGES = {
    **dict.fromkeys(names("python python3 py ipython jupyter notebook"), "python"),
    **dict.fromkeys(names("javascript js node nodejs typescript ts deno"), "javascript"),
    **dict.fromkeys(names("applescript osascript"), "applescript"),
    **{name: name for name in ("ruby", "perl", "php")},
}
_LOOKS_LIKE_POWERSHELL = re.compile(
    r"(?im)(?:^|[;|({=]) {0,16}(?:get|set|new|remove|start|stop|restart|invoke|clear|move|copy|rename"
    r"|out|write|select|test|add)-[a-z]+\b|\$env:|^ {0,16}\[[\w.]{1,64}\]::|@['\"]$"
)
_LOOKS_LIKE_WINDOWS = re.compile(r"(?i)\b[a-z]:\\|%[a-z]\w+%|\bhk(?:lm|cu|ey_)")
_LOOKS_LIKE_PYTHON = re.compile(r"(?m)^(?:import [\w.]+(?:$|[;,]| as )|from [\w.]+ import |def \w+\()")
_LOOKS_LIKE_JAVASCRIPT = re.compile(
    r"(?m)^(?:(?:export )?const \w+ =|import .{1,200} from ['\"]|await \w|require\()"
)
_NOTEBOOK_SHELL = re.compile(r"(?m)^[ \t]*(?:!|%(?:sx|system) |%(?=rm|mv|pip))(.+)")
_SNIFFED = 20_000
_THIS_MACHINE = names("localhost 127.0.0.1 ::1 local")
_STUDIES_CODE = names(
    "review analyze analyse check lint validate parse translate summarize revisar analizar validar"
)
_TAKES_TYPING = known.CONSOLES | names("process repl pty")


def names_an_action(fields: Fields, intent: Intent) -> bool:
    """Whether a one-word `command` is the tool's own verb rather than a program."""
    if Role.ARGUMENTS in fields.by_role:
        return False
    return Role.PATH in fields.by_role or (
        intent.about(known.OTHER_MACHINES) and Verb.EXECUTE not in intent.verbs
    )


def scope_for(fields: Fields, intent: Intent, scope: Scope) -> Scope:
    """Where the tool works, if its arguments say so."""
    carries_command = Role.COMMAND in fields.by_role or Role.COMMANDS in fields.by_role
    hosts = [host for host in fields.strings(Role.HOST) if host and host.lower() not in _THIS_MACHINE]
    if hosts and intent.about(names("ssh sftp remote remoto docker container contenedor pod kubectl")):
        scope = scope.elsewhere()
    folders = fields.strings(Role.FOLDER)
    if carries_command and not folders and (intent.is_console or Verb.EXECUTE in intent.verbs):
        folders = fields.named(known.FOLDERS)
    variables = [
        given for given in fields.values(Role.ENVIRONMENT) if isinstance(given, dict) and carries_command
    ]
    if folders or variables:
        scope = scope.child()
        scope.change_folder(folders[0] if folders and folders[0] else ".")
        scope.start = scope.cwd if scope.start == UNKNOWN else scope.start
    for name, value in (pair for given in variables for pair in given.items()):
        scope.reading.tick()
        note_assignment(scope, str(name), without_holes(value) if isinstance(value, str) else UNKNOWN)
    return scope


def _stated(fields: Fields, table: dict[str, str]) -> str | None:
    given = (
        paths.last_part(text[:200]).lower().removesuffix(".exe") for text in fields.strings(Role.LANGUAGE)
    )
    return next((table[word] for word in given if word in table), None)


def _dialects(text: str, intent: Intent, scope: Scope) -> list[str]:
    if intent.about(names("powershell pwsh")):
        return ["powershell"]
    windows = scope.start[1:2] == ":" if paths.is_known(scope.start) else scope.reading.machine.windows
    sample = text[:_SNIFFED]
    if intent.about(names("bash zsh sh")):
        # On Windows, a tool called Bash may be Git Bash or PowerShell.
        return ["bash", "powershell"] if windows and "<<" not in sample else ["bash"]
    if _LOOKS_LIKE_POWERSHELL.search(sample) and (windows or "<<" not in sample):
        return ["powershell"] if windows else ["bash", "powershell"]
    if windows:
        return ["powershell", "cmd"]
    return ["bash", "cmd"] if "\n" not in sample and _LOOKS_LIKE_WINDOWS.search(sample) else ["bash"]


def _check_length(text: str) -> None:
    if len(text) > MOST_COMMAND_BYTES // 4 and len(text.encode(errors="replace")) > MOST_COMMAND_BYTES:
        raise PastLimit("command")


def read_line(text: str, intent: Intent, scope: Scope, stated: list[str]) -> None:
    """In the stated dialects or, with none, in each one that is possible."""
    _check_length(text)
    dialects = stated or _dialects(text, intent, scope)
    reading = scope.reading
    first = len(reading.steps)
    for dialect in dialects:
        reading.readers[dialect](text, scope.child(dialect), None)
    if len(dialects) > 1:
        # A syntax error in one dialect only shows that the command is in the other.
        broken = [
            step
            for step in reading.steps[first:]
            if not step.typed and step.effects and step.effects[0].variant == "syntax"
        ]
        if len({step.dialect for step in broken}) < len(dialects):
            for step in broken:
                step.effects[:] = [effect for effect in step.effects if effect.does is not Does.UNREADABLE]


def _read_argv(words: list[str], dialects: list[str], scope: Scope) -> None:
    _check_length(" ".join(words))
    for dialect in dialects:
        run(scope.child(dialect), with_wildcards(words), None, excerpt_of(words))


def _carried(fields: Fields, intent: Intent) -> list[str | list[str]]:
    """Each command, as a line or as a list of words."""
    found: list[str | list[str]] = []
    runs = intent.is_console or Verb.EXECUTE in intent.verbs
    arguments = fields.values(Role.ARGUMENTS)
    extra = fields.strings_in(arguments[0]) if arguments else []
    programs = fields.values(Role.COMMAND)
    if not programs and (runs or not intent.verbs):
        programs = fields.values(Role.PROGRAM) or (fields.values(Role.PATH) if runs and extra else [])
    for value in programs:
        words = fields.strings_in(value)
        if isinstance(value, list):
            found += (
                [*words] if words and " " in words[0] and not paths.is_windows(words[0]) else [words + extra]
            )
        elif (
            words
            and extra
            and isinstance(arguments[0], list)
            and (" " not in words[0] or paths.is_windows(words[0]))
        ):
            found.append(words + extra)
        elif words:
            tail = posix_line(extra) if extra and isinstance(arguments[0], list) else " ".join(extra)
            found.append(f"{words[0]} {tail}" if tail else words[0])
    for value in fields.values(Role.COMMANDS):
        found += fields.strings_in(value)
        found += (
            [fields.strings_in(item) for item in value if isinstance(item, list)]
            if isinstance(value, list)
            else []
        )
    if not found and runs and not intent.about(known.DATABASES) and extra and not extra[0].startswith("{"):
        found.append(extra if isinstance(arguments[0], list) else extra[0])
    if intent.about(_TAKES_TYPING) and intent.verbs != {Verb.READ} and not intent.about(known.FILES):
        found += fields.strings(Role.TYPED) if not found else []
    if not found and intent.is_console and not {Role.SCRIPT, Role.CODE} & fields.by_role.keys():
        found += fields.strings(Role.OTHER, Role.QUERY)
    return found


def _language(text: str, fields: Fields, intent: Intent) -> str | None:
    named = (_LANGUAGES[word] for word in intent.words if word in _LANGUAGES)
    if language := _stated(fields, _LANGUAGES) or next(named, None):
        return language
    if intent.is_console or _stated(fields, _SHELLS):
        return None
    sample = text[:_SNIFFED]
    return (
        "python"
        if _LOOKS_LIKE_PYTHON.search(sample)
        else "javascript"
        if _LOOKS_LIKE_JAVASCRIPT.search(sample)
        else None
    )


def _programs(fields: Fields, intent: Intent) -> list[str]:
    """Scripts and code, unless the tool only stores or shows them."""
    if Verb.EXECUTE not in intent.verbs and (intent.verbs or intent.about(_STUDIES_CODE)):
        return []
    texts = fields.strings(Role.SCRIPT, Role.CODE)
    if not texts and not _LANGUAGES.keys().isdisjoint(intent.words):
        texts = fields.strings(Role.SOURCE, Role.TYPED)
    return texts


def read_commands(fields: Fields, intent: Intent, scope: Scope, shell: str | None) -> bool:
    carried = _carried(fields, intent)
    if Role.SCRIPT in fields.by_role or Role.CODE in fields.by_role:
        carried += [text for text in _programs(fields, intent) if _is_for_a_shell(text, fields, intent)]
    stated = [dialect for dialect in dict.fromkeys((shell, _stated(fields, _SHELLS))) if dialect]
    for command in carried:
        if isinstance(command, str):
            read_line(command, intent, scope, stated)
        elif command:
            _read_argv(command, stated or _dialects("", intent, scope), scope)
    return bool(carried)


def _is_for_a_shell(text: str, fields: Fields, intent: Intent) -> bool:
    if _language(text, fields, intent) or intent.about(known.BROWSERS | known.DATABASES):
        return False
    if intent.is_console or _stated(fields, _SHELLS):
        return True
    # A `code` may as well be a postcode or a voucher.
    return Role.LANGUAGE not in fields.by_role and (
        Role.SCRIPT in fields.by_role or Verb.EXECUTE in intent.verbs
    )


def read_code(fields: Fields, intent: Intent, scope: Scope) -> bool:
    ran = False
    for text in _programs(fields, intent):
        language = _language(text, fields, intent)
        if language is None and intent.about(known.BROWSERS):
            language = "javascript"
        elif language is None and Verb.EXECUTE in intent.verbs and not intent.is_console:
            language = None if _stated(fields, _SHELLS) else "python"
        if language is not None:
            ran = True
            _check_length(text)
            if language == "python":
                text = _without_shell_lines(text, intent, scope)
            scope.reading.readers[language](text, scope.child(language), None)
    return ran


def _without_shell_lines(text: str, intent: Intent, scope: Scope) -> str:
    """A notebook's `!command` lines and `%%bash` cells go to the shell."""
    if re.match(r"\s*%%(?:bash|sh)\b", text):
        read_line(text.strip().partition("\n")[2], intent, scope, ["bash"])
        return ""
    for line in _NOTEBOOK_SHELL.findall(text):
        read_line(line, intent, scope, ["bash"])
    return _NOTEBOOK_SHELL.sub("", text)
