import shutil

import pytest

from tests.agents.hooks import CLIENTS
from tests.harness import Server, wait_for


@pytest.fixture(scope="session")
def connected_server(migrated_home, tmp_path_factory):
    """One server for most tests, with every client connected, in a folder that is awkward to quote."""
    folder = shutil.copytree(migrated_home, tmp_path_factory.mktemp("agents") / "Ana's año $HOME")
    with Server(folder) as server:
        server.sql("UPDATE guard_settings SET prompt_timeout = 40")
        for client in CLIENTS:
            result = server.jmax("connect", client)
            assert result.returncode == 0, result.stderr
        server.signed_in = server.owner()
        yield server


@pytest.fixture
def server(connected_server):
    """Autopilot is off, the log is empty and nothing waits."""
    connected_server.api("POST", "autopilot/off")
    wait_for(lambda: connected_server.status()["pending"] == 0, 60)
    connected_server.sql("DELETE FROM guard_entry")
    return connected_server


@pytest.fixture
def owner(server):
    return server.signed_in
