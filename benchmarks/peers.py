"""The two other guards, from their registries. Both only classify here."""

import json
import subprocess
import sys
from pathlib import Path

SAFETY_NET = "cc-safety-net@2.4.5"
HERMES = "hermes-agent==0.19.0"

# Each reads commands on stdin, warms up on some, and prints the seconds that each took.
_HERMES_LOOP = """
import json, sys, time
from tools.approval import detect_dangerous_command
commands = json.load(sys.stdin)
for command in commands[:200]:
    detect_dangerous_command(command)
times = []
for command in commands:
    start = time.perf_counter()
    detect_dangerous_command(command)
    times.append(time.perf_counter() - start)
print(times)
"""
_SAFETY_NET_LOOP = """
import { readFileSync } from "node:fs";
import { checkCommand } from "cc-safety-net/api";
const commands = JSON.parse(readFileSync(0, "utf8"));
const check = (command) => checkCommand({ command, cwd: process.cwd() });
commands.slice(0, 200).forEach(check);
console.log(JSON.stringify(commands.map((command) => {
  const start = performance.now();
  check(command);
  return (performance.now() - start) / 1000;
})));
"""


def install(folder: Path) -> None:
    npm = ["npm", "install", "--silent", "--ignore-scripts", "--no-package-lock", "--prefix", str(folder)]
    subprocess.run([*npm, SAFETY_NET], check=True)
    # Its detector needs YAML and none of its other dependencies.
    pip = [sys.executable, "-m", "pip", "install", "-qq", "--no-deps", "--target", str(folder / "hermes")]
    subprocess.run([*pip, HERMES, "pyyaml"], check=True)


def safety_net_hook(folder: Path) -> list[str]:
    return [str(folder / "node_modules/.bin/cc-safety-net"), "hook", "--claude-code"]


def seconds_each(commands: list[str], folder: Path) -> dict[str, list[float]]:
    loops = {
        HERMES: ([sys.executable, "-c", _HERMES_LOOP], folder / "hermes"),
        SAFETY_NET: (["node", "--input-type=module", "-e", _SAFETY_NET_LOOP], folder),
    }
    return {
        name: json.loads(subprocess.check_output(loop, input=json.dumps(commands).encode(), cwd=cwd))
        for name, (loop, cwd) in loops.items()
    }
