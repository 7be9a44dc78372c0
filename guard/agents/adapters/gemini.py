"""Gemini CLI."""

from dataclasses import replace

from guard.agents.adapters.base import Adapter, Answer, Call, Payload, on_windows, run_in, text, tool_kinds


class Gemini(Adapter):
    events = ("BeforeTool",)
    kinds = tool_kinds(
        read="""
            read_file read_many_files list_directory glob grep_search search_file_content
            web_fetch google_web_search list_mcp_resources read_mcp_resource get_internal_docs
            invoke_agent activate_skill ask_user complete_task enter_plan_mode exit_plan_mode
            write_todos update_topic list_background_processes read_background_output
            tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks
            tracker_add_dependency tracker_visualize
        """,
        write="write_file replace",
        execute="run_shell_command",
    )

    def read(self, payload: Payload) -> Call:
        tool, mcp = payload.get("tool_name"), payload.get("mcp_context")
        if isinstance(mcp, dict) and text(mcp, "tool_name"):
            # Gemini's own name for it may be shortened, and does not show where the server's name ends.
            tool = f"mcp__{text(mcp, 'server_name')}__{mcp['tool_name']}"
        action = self.action(tool, payload.get("tool_input"), payload.get("cwd"))
        if action.tool == "run_shell_command":
            action = run_in(action, text(action.args, "dir_path"))
            action = replace(action, shell="powershell" if on_windows(action.cwd) else "bash")
        return Call(action, session=text(payload, "session_id"), id=text(payload, "timestamp"))

    def answer(self, call: Call, allowed: bool, reason: str) -> Answer:
        return {"decision": "allow"} if allowed else {"decision": "deny", "reason": reason}
