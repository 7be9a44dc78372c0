"""Cursor."""

import json
import re

from guard.agents.adapters.base import Adapter, Answer, Call, Payload, run_in, text, tool_kinds
from guard.client.strict_json import without_repeated_keys
from guard.engine import BadAction

_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")


class Cursor(Adapter):
    # The second is how it may name the event for a hook in Claude's settings.
    events = ("preToolUse", "PreToolUse")
    kinds = tool_kinds(
        read="""
            Read Grep Glob LS List SemanticSearch ReadLints WebFetch WebSearch
            ListMcpResources FetchMcpResource Task Await TodoWrite AskQuestion CreatePlan SwitchMode
        """,
        write="Write Edit StrReplace EditNotebook",
        delete="Delete",
        execute="Shell",
    )

    def read(self, payload: Payload) -> Call:
        tool, args = payload.get("tool_name"), payload.get("tool_input")
        if isinstance(tool, str) and tool.startswith("MCP:"):
            # Cursor does not say which server.
            tool = f"mcp__cursor__{tool.removeprefix('MCP:')}"
        if isinstance(args, str):
            try:
                args = json.loads(args or "{}", object_pairs_hook=without_repeated_keys)
            except (ValueError, RecursionError):
                raise BadAction("args") from None
        action = self.action(tool, args, _folder(text(payload, "cwd") or _first_root(payload)))
        if action.tool == "Shell":
            action = run_in(action, _folder(text(action.args, "working_directory", "cwd")))
        return Call(action, session=text(payload, "conversation_id"), id=text(payload, "tool_use_id"))

    def answer(self, call: Call, allowed: bool, reason: str) -> Answer:
        if allowed:
            return {"permission": "allow"}
        return {"permission": "deny", "user_message": reason, "agent_message": reason}


def _first_root(payload: Payload) -> str:
    roots = payload.get("workspace_roots")
    return roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""


def _folder(path: str) -> str:
    return _SLASH_BEFORE_DRIVE.sub("", path)
