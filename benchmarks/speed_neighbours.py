"""How long one agent's large request holds up another agent's small ones."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed_engine import copies
from benchmarks.speed_server import Actions, flying
from tests.harness import shell

ROUNDS = 3
# Half of what the server gives a decision.
SURELY_IN_TIME_SECONDS = 2.5
# In a process of its own, so that sending takes nothing from the measuring one.
SEND = """
import sys, urllib.request
url, token, path = sys.argv[1:]
request = urllib.request.Request(url, open(path, "rb").read(), {"Authorization": f"Bearer {token}"})
urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()
"""


def _large(project: Path) -> dict[str, object]:
    return {
        "a list of commands, 100 KB": shell(copies("cp", 100_000), project),
        "a list of commands, 1 MB": shell(copies("cp", 1_000_000), project),
        "a heredoc, 1 MB": shell("cat > a <<E\n" + "password = token(key)\n" * 45_000 + "E", project),
        "inline Python, 1 MB": shell("python - <<E\n" + "print(len([1, 2, 3]))\n" * 45_000 + "E", project),
        "a file's content, 7 MB": {
            "tool": "write_file",
            "args": {"path": str(project / "a"), "content": "a line of text\n" * 450_000},
        },
        "nested arguments, 7 MB": {
            "tool": "import_rows",
            "args": {"rows": [{"id": number, "tags": ["a", "b"]} for number in range(200_000)]},
            "cwd": str(project),
        },
    }


def neighbours(actions: Actions, folder: Path) -> Iterator[str]:
    with flying(folder / "neighbours") as (server, _owner):
        project, body = folder / "project", folder / "large.json"
        project.mkdir()
        other = server.jmax("token", "create", "other").stdout.strip()
        small = shell("git status", project)
        server.authorize(small)
        for name, action in _large(project).items():
            body.write_text(json.dumps(action))
            # `decide` never waits for the owner, who is asked about whatever runs out of time.
            in_good_time = time.perf_counter() + SURELY_IN_TIME_SECONDS
            allowed = server.decide(action, other)["verdict"] == "allow"
            route = "authorize" if allowed and time.perf_counter() < in_good_time else "decide"
            words = [sys.executable, "-c", SEND, f"{server.url}/api/v1/{route}", other, str(body)]
            longest = []
            for _round in range(ROUNDS):
                sender, waits = subprocess.Popen(words), []
                while sender.poll() is None:
                    start = time.perf_counter()
                    server.authorize(small)
                    waits.append(time.perf_counter() - start)
                    time.sleep(0.002)
                longest.append(max(waits))
            shown = ", ".join(f"{wait * 1e3:.0f}" for wait in longest)
            yield f"{name} ({route}): another agent's longest wait in each round, {shown} ms (target 50)"
