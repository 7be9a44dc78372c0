import os
import re
import shlex
import signal
import socket
import stat
import subprocess
import sys

import pytest

from tests.harness import ROOT, Server, in_background, wait_for

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, permissions or a shell")
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def one_line_error(result):
    assert result.returncode != 0
    assert result.stdout == ""
    [line] = result.stderr.splitlines()
    return line


@posix_only
@pytest.mark.slow
def test_a_first_start_sets_everything_up_for_the_owner_alone(tmp_path):
    with Server(tmp_path) as server:
        assert server.workspace.is_dir()
        assert server.owner().get("/").status_code == 200
        modes = {
            stat.S_IMODE(path.stat().st_mode) for path in (server.jmax_home, *server.jmax_home.iterdir())
        }
        assert modes == {0o700, 0o600}
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0
        assert "Traceback" not in server.output


def test_a_second_server_refuses_to_start(shared_server):
    assert shared_server.url in one_line_error(shared_server.jmax("serve", "--port", "0"))
    again = subprocess.run(
        [*MANAGE, "runserver", "0"], env=shared_server.environment, capture_output=True, encoding="utf-8"
    )
    assert "already running" in one_line_error(again)


def test_a_busy_port_says_what_to_do(new_server):
    server = new_server()
    with socket.create_server(("127.0.0.1", server.port)):
        line = one_line_error(server.jmax("serve", "--port", str(server.port)))
    assert f"serve --port {server.port + 1}" in line


def test_manage_py_is_djangos_and_jmaxs(new_server):
    server = new_server(command=MANAGE)
    assert "no issues" in server.jmax("check").stdout
    assert "apagar_o_reiniciar" in server.jmax("check", "--json", "logoff").stdout
    server.start(["runserver", f"127.0.0.1:{server.port}", "--noreload"])
    server.owner().switch(True)
    assert "Autopilot: on" in server.jmax("status").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fly"], "no command 'fly'"),
        (["serve", "--port", "eighty"], "0 to 65535"),
        (["autopilot", "on"], "Only the owner"),
        (["token", "create", "local"], "already has a token"),
        (["token", "create", "a/b"], "letters, digits"),
        (["token", "revoke", "nobody"], "no agent 'nobody'"),
        (["run", "--"], "Give the command"),
    ],
)
def test_a_mistake_gets_one_line(shared_server, arguments, cause):
    assert cause in one_line_error(shared_server.jmax(*arguments))


@posix_only
def test_a_printed_command_works_as_printed(shared_server):
    printed = re.search(r"For another link: (.*)", shared_server.output)[1]
    result = subprocess.run(
        shlex.split(printed), env=shared_server.environment, capture_output=True, text=True, cwd="/"
    )
    assert result.stdout.startswith(f"{shared_server.url}/login/")


def test_the_command_line_speaks_spanish(shared_server):
    spanish = {**shared_server.environment, "JMAX_LANGUAGE": "", "LANG": "es_ES.UTF-8"}
    assert "Piloto automático: apagado" in shared_server.jmax("status", env=spanish).stdout


def test_run_passes_on_words_streams_and_exit_code(server, owner):
    owner.switch(True)
    script = "import sys; print(sys.argv[1:], sys.stdin.read()); print('err', file=sys.stderr); sys.exit(7)"
    result = server.jmax("run", "--", sys.executable, "-c", script, "a b", "$HOME;*", "--", input="in")
    assert (result.stdout, result.stderr, result.returncode) == ("['a b', '$HOME;*', '--'] in\n", "err\n", 7)
    assert shlex.split(server.log()[-1]["command"])[3:] == ["a b", "$HOME;*", "--"]
    assert server.jmax("run", "--", "no-such-program").returncode == 127


@posix_only
def test_run_passes_on_signals(server, owner):
    owner.switch(True)
    script = "import signal, sys, time; signal.signal(15, lambda *_: sys.exit(42));"
    # Python handles a signal that comes just before a sleep only once that sleep is over.
    script += "print(flush=True); [time.sleep(0.1) for _ in range(600)]"
    command = [*server.command, "run", "--", sys.executable, "-c", script]
    with subprocess.Popen(
        command, env=server.environment, cwd=server.folder, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.terminate()
        assert child.wait(10) == 42


@posix_only
def test_run_runs_nothing_without_a_yes(server, owner):
    def touch():
        return server.jmax("run", "--", "touch", "marker", cwd=server.workspace)

    for ending in (lambda prompt: owner.answer(prompt, "no"), lambda prompt: server.kill()):
        running = in_background(touch)
        ending(owner.waiting(1)[0])
        assert running.result().returncode == 126
    assert "serve" in one_line_error(touch())
    assert not (server.workspace / "marker").exists()

    server.start()
    running = in_background(touch)
    owner.answer(owner.waiting(1)[0], "yes")
    wait_for((server.workspace / "marker").exists)


@pytest.mark.parametrize("stored_hash", ["", "replaced by an earlier release"])
def test_the_remedy_for_this_computers_dead_token_works(server, stored_hash):
    server.sql("UPDATE guard_agent SET token_hash = ?", stored_hash)
    assert server.jmax("status").stderr.rstrip().endswith("token create local")
    assert server.jmax("token", "create", "local").returncode == 0
    assert server.jmax("status").returncode == 0
