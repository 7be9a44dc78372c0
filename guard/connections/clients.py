"""Where each client keeps its hooks, and in what shape."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

from guard.connections.hook_command import for_posix_shell, for_powershell, hook_words

PATIENCE_SECONDS = 3600


@dataclass(frozen=True)
class AgentClient:
    name: str
    title: str
    user_file: str
    project_file: str
    events: tuple[str, ...]
    # A handler's keys besides its command.
    options: dict[str, object]
    # The variable that moves its folder, and the way from there to the folder.
    moved_by: tuple[str, str] = ("", "")
    # Handlers are listed inside groups, and not directly under their event.
    grouped: bool = True
    reads_comments: bool = False
    reads_bom: bool = False
    # Top-level keys without which the file is not loaded.
    required: dict[str, object] = field(default_factory=dict)

    def folder(self) -> Path:
        variable, below = self.moved_by
        moved = variable and os.environ.get(variable)
        return Path(moved, below).expanduser().absolute() if moved else Path.home() / f".{self.name}"

    def settings_path(self, in_project: bool) -> Path:
        if in_project:
            return Path.cwd() / f".{self.name}" / self.project_file
        return self.folder() / self.user_file

    def relocated_files(self, in_project: bool) -> list[Path]:
        """Files that rule the hook and that, moved or linked elsewhere, the engine does not know by name."""
        hooks = self.settings_path(in_project)
        files = [hooks, hooks.with_name("config.toml")] if self.name == "codex" else [hooks]
        return [real for file in files if (real := file.resolve()).parts[-2:] != (f".{self.name}", file.name)]

    def handler(self, in_project: bool, windows: bool = sys.platform == "win32") -> dict[str, object]:
        words = hook_words(self.name, in_project)
        if windows and self.name == "claude":
            # Its shell there may be Git Bash or PowerShell; with `args` it uses none.
            return {"command": words[0], "args": words[1:], **self.options}
        return {"command": (for_powershell if windows else for_posix_shell)(words), **self.options}


_FAIL_CLOSED = {"type": "command", "timeout": PATIENCE_SECONDS, "onFailure": "block"}

CLIENTS = {
    client.name: client
    for client in (
        AgentClient(
            "claude",
            "Claude Code",
            user_file="settings.json",
            # The project's personal file: the hook names paths of this computer.
            project_file="settings.local.json",
            events=("PreToolUse", "PermissionRequest"),
            options=_FAIL_CLOSED,
            moved_by=("CLAUDE_CONFIG_DIR", ""),
            reads_bom=True,
        ),
        AgentClient(
            "codex",
            "Codex",
            user_file="hooks.json",
            project_file="hooks.json",
            events=("PreToolUse", "PermissionRequest"),
            options=_FAIL_CLOSED,
            moved_by=("CODEX_HOME", ""),
        ),
        AgentClient(
            "gemini",
            "Gemini CLI",
            user_file="settings.json",
            project_file="settings.json",
            events=("BeforeTool",),
            options={"type": "command", "name": "jmax", "timeout": PATIENCE_SECONDS * 1000},
            moved_by=("GEMINI_CLI_HOME", ".gemini"),
            reads_comments=True,
        ),
        AgentClient(
            "cursor",
            "Cursor",
            user_file="hooks.json",
            project_file="hooks.json",
            events=("preToolUse",),
            options={"timeout": PATIENCE_SECONDS, "failClosed": True},
            grouped=False,
            reads_comments=True,
            required={"version": 1},
        ),
    )
}
