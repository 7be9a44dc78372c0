"""One adapter for each client's hook format."""

from guard.agents.adapters.base import Adapter, Payload
from guard.agents.adapters.claude import Claude
from guard.agents.adapters.codex import Codex
from guard.agents.adapters.cursor import Cursor
from guard.agents.adapters.gemini import Gemini

ADAPTERS: dict[str, Adapter] = {"claude": Claude(), "codex": Codex(), "gemini": Gemini(), "cursor": Cursor()}


def adapter_for(client: str, payload: Payload) -> Adapter:
    """Cursor also runs the hooks in Claude's settings, with its own payload."""
    return ADAPTERS["cursor" if client == "claude" and "cursor_version" in payload else client]
