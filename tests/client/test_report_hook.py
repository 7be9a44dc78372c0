"""The hook that reports, as a process: it never has anything to say to its client."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from guard.integrations.base.hook_command import (
    REPORT_SCRIPT,
    quietly_for_posix_shell,
    quietly_for_powershell,
)
from tests.harness import free_port
from tests.integrations.hooks import (
    AFTER_EVENTS,
    each_client,
    ended,
    endings,
    handler,
    post,
    registered,
    run_hook,
    shell_payload,
)
from tests.systems import BARE, WINDOWS, WINE

QUIET = (0, b"", b"")
both_ways = pytest.mark.parametrize("way", ["registered", "by hand"])


def run(command, event=b"{}", env=None):
    stdin = event if isinstance(event, bytes) else json.dumps(event).encode()
    options = {"shell": isinstance(command, str), "capture_output": True, "timeout": 60}
    result = subprocess.run(command, input=stdin, env=env or BARE, **options)
    # On Windows, blanks are how a hook learns that its client has gone.
    return result.returncode, result.stdout, result.stderr.lstrip(b" ") if WINDOWS else result.stderr


def tell(server, client, event, way="registered"):
    if way == "registered":
        return run(registered(server, client, AFTER_EVENTS[client]), event)
    return run([*server.command, "hook", client], event, server.environment)


@each_client
@both_ways
def test_a_result_reaches_the_log_whatever_the_size_of_the_output(server, owner, client, way):
    owner.switch(True)
    # Wine is too slow for the larger. As JSON the smaller is 9 MB, still over the limit of a request.
    for output in ("ñ", "ñ" * (1_500_000 if WINE else 9_000_000)):
        call = shell_payload(client, "ls", server.workspace)
        post(server, client, call)
        assert tell(server, client, ended(client, call, 3, output), way) == QUIET
    assert endings(server) == [(None, None) if client == "codex" else (False, 3)] * 2
    assert {entry["session"] for entry in server.log() if entry["agent"]} == {"s"}


@both_ways
@pytest.mark.parametrize("fault", ["down", "frozen", "revoked", "no files"])
def test_it_is_quiet_when_the_server_cannot_take_it(server, tmp_path, way, fault):
    event = ended("claude", shell_payload("claude", "ls", server.workspace))
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        port = {"frozen": frozen.getsockname()[1], "revoked": server.port}.get(fault) or free_port()
        url = f"http://127.0.0.1:{port}"
        if fault != "no files":
            (tmp_path / "agents").mkdir()
            (tmp_path / "agents" / "claude.token").write_text("jmax_none")
            (tmp_path / "server.json").write_text(json.dumps({"url": url}))
        # With no shell around it to hide a failure.
        script = [sys.executable, "-I", "-S", REPORT_SCRIPT, "claude", tmp_path]
        environment = {**server.environment, "JMAX_HOME": str(tmp_path), "JMAX_URL": url}
        command = script if way == "registered" else [*server.command, "hook", "claude"]
        assert run(command, event, environment) == QUIET


@each_client
def test_neither_hook_can_stand_in_for_the_other(server, owner, client):
    owner.switch(True)
    call = shell_payload(client, "ls", server.workspace)
    for event in (call, b"", b"[]", b'{"hook_event_name": []}', {**ended(client, call), "tool_name": 1}):
        assert tell(server, client, event) == QUIET
    assert endings(server) == []
    blocked = run_hook(server, client, ended(client, call))
    assert (blocked.returncode, blocked.stdout) == (2, b"")
    assert not handler(server, client, AFTER_EVENTS[client]).keys() & {"onFailure", "failClosed"}


SHELLS = {name: ["-c"] for name in ("sh", "bash", "zsh", "fish")} | {"pwsh": ["-NoProfile", "-Command"]}


@pytest.mark.parametrize("shell", [name for name in SHELLS if shutil.which(name)])
def test_each_installed_shell_passes_the_event_on_and_hides_any_failure(shell, tmp_path):
    def through(*words):
        line = (quietly_for_powershell if shell == "pwsh" else quietly_for_posix_shell)(list(words))
        environment = {**os.environ, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        return run([shell, *SHELLS[shell], line], b"in", environment)

    crash = "import sys; open(sys.argv[1], 'w').write(input()); print('out'); 1 / 0"
    assert through(sys.executable, "-c", crash, str(tmp_path / "O'Neil $x")) == QUIET
    assert (tmp_path / "O'Neil $x").read_text() == "in"
    assert through(sys.executable, str(tmp_path / "gone")) == QUIET
    assert through(str(tmp_path / "gone"))[:2] == QUIET[:2]
