"""This computer and this installation, described for the engine."""

import sys
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from guard.client.home import SERVER_LOCK, jmax_home, last_port, last_server, own_pids
from guard.client.installation import installation
from guard.engine import Machine
from guard.host.links import Links, resolve_links
from guard.host.projects import is_folder, project_of, temporary_folders
from guard.host.scripts import read_script
from guard.integrations import FOOTPRINTS


def describe_this_process(url: str, port: int) -> dict[str, object]:
    """What a server notes in JMAX_HOME for clients and for `jmax check`."""
    return {"url": url, "port": port, "pids": own_pids(), "command_line": " ".join(sys.orig_argv)}


def server_is_running() -> bool:
    try:
        with FileLock(jmax_home() / SERVER_LOCK, timeout=0, mode=0o600):
            return False
    except Timeout:
        return True
    except OSError:
        return False


def this_machine() -> Machine:
    server = last_server()
    pids = server.get("pids")
    return Machine(
        windows=sys.platform == "win32",
        user_home=str(Path.home()),
        jmax_home=str(jmax_home()),
        installation=installation(),
        pids=tuple(pids) if isinstance(pids, list) and server_is_running() else (),
        port=last_port(),
        command_line=str(server.get("command_line") or f"{sys.executable} -m jmaxsite serve"),
        hosts=tuple(settings.ALLOWED_HOSTS),
        resolve=resolve_links,
        clients=FOOTPRINTS,
        project_of=project_of,
        is_folder=is_folder,
        temporary_folders=temporary_folders(),
        read_file=read_script,
        new_resolver=lambda: Links().resolve,
    )
