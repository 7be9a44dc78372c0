"""How this installation's `jmax` is typed, so that every printed command works as printed."""

import functools
import shlex
import shutil
import sys
from pathlib import Path


def shell_word(text: str) -> str:
    if sys.platform == "win32":
        return f'"{text}"' if any(character in text for character in " &()';,") else text
    return shlex.quote(text)


@functools.cache
def _launcher() -> str:
    environment = Path(sys.prefix).resolve()
    on_path = shutil.which("jmax")
    if on_path and (Path(on_path).resolve().is_relative_to(environment) or "pipx" in environment.parts):
        return "jmax"
    checkout = Path(__file__).resolve().parents[2]
    if environment == checkout / ".venv":
        python = "python3" if sys.platform != "win32" else "py" if shutil.which("py") else "python"
        return f"{python} {shell_word(str(checkout / 'run.py'))}"
    interpreter = shell_word(sys.executable)
    # PowerShell, the default shell on Windows, runs a quoted path only after its call operator.
    return ("& " if interpreter.startswith('"') else "") + f"{interpreter} -m jmaxsite"


def jmax_command(arguments: str = "") -> str:
    """`jmax_command("serve")` is `jmax serve`, or its longer spelling where `jmax` is not on PATH."""
    return f"{_launcher()} {arguments}".rstrip()
