import contextlib
import os
import re
import subprocess
import sys

from tests.harness import in_background, question, wait_for


def _set_blocking(descriptor, blocking):
    if sys.platform == "win32":  # os.set_blocking is there from Python 3.12.
        import _winapi
        import msvcrt

        _winapi.SetNamedPipeHandleState(msvcrt.get_osfhandle(descriptor), 0 if blocking else 1, None, None)
    else:
        os.set_blocking(descriptor, blocking)


def _full_pipe():
    """With no write left waiting: on Windows that would hold up every other use of the pipe."""
    screen, terminal = os.pipe()
    _set_blocking(terminal, False)
    with contextlib.suppress(OSError):
        while os.write(terminal, b"\n"):
            pass
    _set_blocking(terminal, True)
    return screen, terminal


def _read(screen, shown):
    with open(screen, encoding="utf-8") as lines:
        for line in lines:
            shown.append(line)


def test_the_server_goes_on_while_its_terminal_takes_nothing(new_server):
    """A full pipe holds a write up just as a console does while text in it is selected."""
    server, (screen, terminal) = new_server(), _full_pipe()
    server.process = subprocess.Popen(
        [*server.command, "serve", "--port", str(server.port)],
        env=server.environment,
        stdout=terminal,
        stderr=terminal,
    )
    os.close(terminal)
    wait_for((server.jmax_home / "server.json").exists, 90)
    server.token = server.stored_token()
    assert server.api("POST", "pause").status_code == 200
    assert server.decide(question())["verdict"]

    shown = []
    reading = in_background(_read, screen, shown)
    wait_for(lambda: any("paused" in line for line in shown))
    server.kill()
    reading.result(30)
    assert re.search(r"JMAX is running.*/login/.*paused", "".join(shown), re.DOTALL)
