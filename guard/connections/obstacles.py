"""Settings that make a client skip a hook that is registered. None of the clients warns of them."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from guard.client.home import decode_saved_text
from guard.client.language import gettext as _
from guard.connections.clients import AgentClient
from guard.connections.json_text import JsonText

# The files to look in, the key, and the value that switches hooks off.
_SWITCHES = {
    "claude": (("settings.json", "settings.local.json"), "disableAllHooks", True),
    "codex": (("config.toml",), "features.hooks", False),
    "gemini": (("settings.json",), "hooksConfig.enabled", False),
}


def find(client: AgentClient, hooks_file: Path, hook_is_new: bool = False) -> Iterator[str]:
    """Each with its remedy."""
    names, key, off = _SWITCHES.get(client.name, ((), "", None))
    folders = dict.fromkeys([client.folder(), hooks_file.parent, client.settings_path(True).parent])
    for path in (folder / name for folder in folders for name in names):
        if _setting(path, key) is off:
            yield _("%(key)s switches hooks off in %(path)s. Remove it.") % {"key": key, "path": path}
        if client.name == "gemini" and "jmax" in str(_setting(path, "hooksConfig.disabled")):
            yield _("The hook is listed under hooksConfig.disabled in %(path)s. Remove it.") % {"path": path}
    if client.name == "codex" and (hook_is_new or not _codex_has_reviewed(client, hooks_file)):
        yield _("Start Codex, type /hooks and trust JMAX's two hooks. Until then it skips them in silence.")


def _codex_has_reviewed(client: AgentClient, hooks_file: Path) -> bool:
    """Only Codex can tell whether a review is of the hook as it stands now."""
    states = _setting(client.folder() / "config.toml", "hooks.state")
    trusted = [
        key.rsplit(":", 3)
        for key, state in (states.items() if isinstance(states, dict) else ())
        if isinstance(state, dict) and state.get("trusted_hash") and state.get("enabled", True)
    ]
    return any(
        key[1:2] == ["pre_tool_use"] and Path(key[0]).resolve() == hooks_file.resolve() for key in trusted
    )


def _setting(path: Path, key: str) -> Any:
    try:
        text = decode_saved_text(path.read_bytes())
        value: Any = tomllib.loads(text) if path.suffix == ".toml" else JsonText(text).value
        for step in key.split("."):
            value = value[step]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return value
