"""The real server, with things breaking around it."""

import random
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from tests.harness import in_background, question, shell, wait_for
from tests.live.kills import Trial
from tests.systems import WINE

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit and /proc")
MEGABYTE = 1024 * 1024


@pytest.mark.skipif(WINE, reason="Wine does not always close the sockets of a busy process that is killed")
@pytest.mark.timeout(400)
def test_kill_9_under_load_loses_nothing_and_allows_nobody(new_server):
    totals = Trial(new_server(), random.Random(9)).run(10)
    assert totals["answered calls"] and totals["copies"] and totals["prompts cut off"] >= 10


def check_broken_database(server, owner, break_it, mend_it, cause):
    owner.switch(True)
    waiting = server.ask(shell("sudo reboot"))
    [prompt] = owner.waiting(1)
    with owner.socket() as page:
        break_it()
        denied = server.authorize(question())
        assert (denied["verdict"], cause in denied["message"]) == ("deny", True)
        assert server.authorize({"tool": "read_file", "args": {"path": "a"}})["verdict"] == "allow"

        owner.answer(prompt, "yes")
        assert waiting.decision()["verdict"] == "deny"
        assert "could not be written" in owner.answer(prompt, "yes").headers["HX-Trigger"]

        assert server.api("POST", "autopilot/off").json()["autopilot"] is False
        page.click(page.until(lambda state: not state["autopilot"]), True)
        assert cause in page.until(lambda message: message["type"] == "refused")["message"]
        assert server.authorize(question())["verdict"] == "deny"
    mend_it()
    wait_for(lambda: server.log()[-1]["event"] == "autopilot_off")
    assert [entry["verdict"] for entry in server.log()] == ["", "deny", ""]
    owner.switch(True)
    assert server.authorize(question())["verdict"] == "allow"


def test_a_locked_database_denies_effects_and_still_switches_off(server, owner):
    with closing(sqlite3.connect(server.jmax_home / "jmax.sqlite3", isolation_level=None)) as other:
        check_broken_database(
            server, owner, lambda: other.execute("BEGIN EXCLUSIVE"), other.rollback, "locked"
        )


@linux_only
def test_a_full_disk_denies_effects_and_still_switches_off(server, owner):
    """A file-size limit of zero stands in for the full disk: the kernel fails every write."""
    import resource

    def limit(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    check_broken_database(server, owner, lambda: limit(0), lambda: limit(resource.RLIM_INFINITY), "disk")


def memory_line(server, name):
    with open(f"/proc/{server.process.pid}/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith(name))


@linux_only
def test_limits_are_refused_under_a_memory_cap(server):
    import resource

    server.decide(shell("echo " + "a " * 20_000))
    cap = memory_line(server, "VmData") + 200 * MEGABYTE
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))

    assert server.api("POST", "authorize", content=(b" " * MEGABYTE for _ in range(300))).status_code == 413
    for command in ("echo " + "a " * 3 * MEGABYTE, "eval " * 18 + "ls"):
        assert server.authorize(shell(command))["reasons"] == ["limite_excedido"]
    # A waiting prompt must not hold on to its whole request.
    waiting = []
    for count in range(1, 41):
        waiting.append(server.ask(question("a" * 7 * MEGABYTE)))
        wait_for(lambda count=count: server.status()["pending"] == count)
    for call in waiting:
        call.close()


AWKWARD = {
    "nesting": "echo " + "$(" * 100_000 + ")" * 100_000,
    "braces": "rm " + "{a,b}" * 2_000,
    "heredoc": "cat <<END\n" + "$a " * 300_000 + "\nEND",
    "short heredoc": "cat <<END\n" + "$a " * 5_000 + "\nEND",
    "many commands": "rm a;" * 200_000,
    "nuls": "\x00\ud800" * 200_000,
    "quotes": "token='\"" * 120_000,
    "spaces": "curl password" + " " * 900_000,
    "flags": "curl -u mysql -p " * 60_000,
}


@pytest.mark.parametrize("dialect", ["bash", "powershell", "cmd"])
def test_awkward_input_does_not_stall_other_agents(server, dialect):
    awkward = server.jmax("token", "create", "awkward").stdout.strip()
    names = list(AWKWARD) if dialect == "bash" else ["nesting", "many commands"]
    for name in names:
        slow = in_background(server.decide, shell(AWKWARD[name], dialect=dialect), awkward)
        while not slow.done():
            started = time.monotonic()
            assert server.decide(shell("ls"))["verdict"] == "ask"
            assert time.monotonic() - started < 3, name
            time.sleep(0.05)
        assert slow.result()["verdict"] in ("ask", "deny")
