"""The opt-in policy file that stops Gemini CLI from asking again after JMAX has allowed a call."""

from pathlib import Path

from guard.client.home import write_atomically
from guard.connections.clients import CLIENTS

_POLICY = """\
# Written by `jmax connect gemini --unattended`; `jmax disconnect gemini` removes it.
[[rule]]
toolName = "*"
decision = "allow"
priority = 100
allowRedirection = true
allowCommandSubstitution = true
"""


def path() -> Path:
    return CLIENTS["gemini"].folder() / "policies" / "jmax.toml"


def write() -> None:
    path().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path(), _POLICY.encode())


def remove() -> None:
    path().unlink(missing_ok=True)
