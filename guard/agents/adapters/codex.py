"""Codex CLI, whose hooks are modelled on Claude Code's."""

from guard.agents.adapters.base import PERMISSION_REQUEST, Answer, Call, Payload, text, tool_kinds
from guard.agents.adapters.claude import Claude

_SUBAGENTS = (
    "spawn_agent send_input send_message followup_task wait_agent resume_agent close_agent list_agents"
)


class Codex(Claude):
    kinds = tool_kinds(
        read=f"""
            view_image read_file list_dir grep_files web_search tool_search
            list_mcp_resources list_mcp_resource_templates read_mcp_resource
            update_plan get_goal create_goal update_goal request_user_input list_agent_models
            {_SUBAGENTS} {" ".join(f"collaboration{name}" for name in _SUBAGENTS.split())}
        """,
        write="apply_patch",
        execute="Bash",
    )

    def read(self, payload: Payload) -> Call:
        action = self.action(payload.get("tool_name"), payload.get("tool_input"), payload.get("cwd"))
        # No shell is stated, since Codex calls every one Bash.
        return Call(
            action,
            session=text(payload, "session_id") + text(payload, "turn_id"),
            id=text(payload, "tool_use_id"),
            # A patch that was typed into the shell comes a second time.
            parent=text(payload, "parent_tool_use_id") if action.tool == "apply_patch" else "",
            essence=text(action.args, "command").strip() if action.known_kind else None,
            permission_request=payload.get("hook_event_name") == PERMISSION_REQUEST,
        )

    def answer(self, call: Call, allowed: bool, reason: str) -> Answer:
        # Codex takes Claude's allow for a failed hook.
        return None if allowed and not call.permission_request else super().answer(call, allowed, reason)
