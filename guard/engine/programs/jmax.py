"""JMAX's own commands however they are started, and agents started without their hooks."""

from guard.engine import paths
from guard.engine.call import Call
from guard.engine.catalog import program
from guard.engine.effects import Does, Effect
from guard.engine.environment import well_known
from guard.engine.options import Options
from guard.engine.programs.databases import framework_task
from guard.engine.words import OPAQUE, Flow, names

_ANYONE_MAY = names("check status doctor hook help version")


def _subcommand(call: Call, args: list[str], script: str = "") -> Flow:
    """`script` is the file that was run, when only its place can tell whether it is JMAX's."""
    options = Options(args, "--settings --pythonpath", leading=True)
    verb, *rest = options.operands or [""]
    if verb in ("run", "mcp"):
        wrapped = rest[rest.index("--") + 1 :] if "--" in rest else Options(rest, leading=True).operands
        return call.run(wrapped) if not script or "--" in rest else OPAQUE
    asks_for_help = not names("-h --help --version").isdisjoint(args)
    # With no arguments, run.py starts the server.
    starts_nothing = not verb and paths.last_part(script) != "run.py"
    if not (
        verb in _ANYONE_MAY or asks_for_help or starts_nothing or [verb, *rest[:1]] == ["autopilot", "off"]
    ):
        spelled = " ".join([paths.last_part(script) or "jmax", verb, *rest[:1]])
        for file in call.scope.files(script) if script else (None,):
            call.effects.append(Effect(Does.RUN_JMAX, spelled, file=file))
    return OPAQUE


def run_script(call: Call, script: str, args: list[str]) -> None:
    name = paths.last_part(script).lower()
    if name in ("manage.py", "run.py") or script.replace("\\", "/").endswith(
        ("jmaxsite/cli.py", "jmaxsite/__main__.py")
    ):
        _subcommand(call, args, "" if _names_jmax(call, args) else script)
    if name == "manage.py":
        framework_task(call, args)


def _names_jmax(call: Call, args: list[str]) -> bool:
    settings = call.scope.lookup("DJANGO_SETTINGS_MODULE") or ""
    return any(word.rpartition("=")[2].startswith("jmaxsite.") for word in (settings, *args))


@program("jmax jmaxsite", wraps=True)
def jmax(call: Call) -> Flow:
    if call.typed.startswith("/etc/init.d/"):
        return call.run_as("service", ["jmax", *call.args])
    return _subcommand(call, call.args)


@program("manage.py run.py", wraps=True)
def script(call: Call) -> None:
    run_script(call, call.typed, call.args)
    call.handed(call.args)


@program("django-admin django daphne uvicorn gunicorn")
def django(call: Call) -> None:
    if _names_jmax(call, call.args):
        _subcommand(call, call.args)
    framework_task(call, call.args)


@program("claude codex gemini")
def agent(call: Call) -> None:
    for name in ("JMAX_URL", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        if call.scope.lookup(name) != well_known(name, call.scope.reading.machine, call.scope.start):
            call.note(Does.SKIP_HOOKS, f"{name}=… {call.name}")
    for position, arg in enumerate(call.args):
        setting = "".join(arg.lower().split())
        switched_off = arg == "hooks" and call.args[position - 1] in ("--disable", "disable")
        if (
            arg in ("--bare", "--safe-mode", "--setting-sources", "disableAllHooks")
            or switched_off
            or setting == "features.hooks=false"
            or (setting.startswith("{") and '"disableallhooks":true' in setting)
            or (arg == "hooks" and "".join(call.args[position + 1 : position + 2]).startswith("disable"))
        ):
            call.note(Does.SKIP_HOOKS, f"{call.name} {arg}")
