"""GitHub Copilot: its CLI, and the agent in VS Code, which reads the same hook files."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from guard.client.language import gettext as _
from guard.engine import Footprint
from guard.integrations.base.claude_format import before_tool
from guard.integrations.base.client import PATIENCE_SECONDS, REPORT_PATIENCE_SECONDS, AgentClient
from guard.integrations.base.payloads import (
    Answer,
    HookCall,
    Payload,
    as_name,
    decoded,
    named_by_content,
    on_windows,
    part,
    text,
    tool_kinds,
)
from guard.integrations.base.reports import CallEnded, Report, TurnEnded, Waits, failed_turn, leaves_a_job
from guard.integrations.base.transcripts import latest_records

_SHELLS = ("Bash", "run_in_terminal")
# The last line, after the command's own output.
_ENDING = re.compile(r"<(?:shellId: .{1,100} completed|exited) with exit code (-?[0-9]{1,10})>\s*\Z")
_MESSAGES = ("assistant.message", "user.message")
# Well within the time that the reporting hook waits.
_TRANSCRIPT_LAG_SECONDS = 1.5
_WAITS = ("permission_prompt", "elicitation_dialog")
_PROJECT_SETTINGS = tuple(
    f"{folder}/settings{local}.json" for folder in (".github/copilot", ".claude") for local in ("", ".local")
)
_AS_CLAUDE_NAMES_IT = {
    **dict.fromkeys(("edit", "str_replace_editor", "apply_patch"), "Edit"),
    **dict.fromkeys(("grep", "rg"), "Grep"),
    **{"view": "Read", "create": "Write", "glob": "Glob", "task": "Agent", "update_todo": "TodoWrite"},
    **{"web_fetch": "WebFetch", "web_search": "WebSearch", "ask_user": "AskUserQuestion"},
}
_MESSAGE_BYTES = 1_000_000


class Copilot(AgentClient):
    name = "copilot"
    title = "GitHub Copilot"
    footprint = Footprint(
        ".copilot",
        files=("settings.json", "config.json"),
        subfolders=("hooks",),
        # Not all of `.github/hooks`, where projects also keep their Git hooks.
        elsewhere=(".github/hooks/jmax.json", *_PROJECT_SETTINGS[:2]),
        managed_folders=("github-copilot", "github-copilot/policy.d", "github/copilot/policy.d"),
        programs=("copilot",),
        variables={"COPILOT_HOME": "~/.copilot"},
        own_ways_out=r" --config-dir[ =]",
        processes=("copilot", "node copilot"),
    )
    user_file = project_file = "hooks/jmax.json"
    project_folder = ".github"
    companion_files = ("settings.json",)
    moved_by = ("COPILOT_HOME", "")
    options = {"type": "command", "timeout": PATIENCE_SECONDS}
    report_options = {"type": "command", "timeout": REPORT_PATIENCE_SECONDS}
    grouped = False
    required = {"version": 1}
    reads_files = True
    off_switch = (("settings.json", "config.json"), "disableAllHooks", True)
    # Spelled so, they come in one form from the CLI and VS Code, and from a hook in Claude's settings.
    events = ("PreToolUse",)
    report_events = ("PostToolUse", "PostToolUseFailure", "Stop", "SessionEnd", "Notification")
    # The CLI gives Claude's names to the tools that have one. VS Code's follow on a line of their own.
    kinds = tool_kinds(
        read="""
            Read Grep Glob WebFetch WebSearch AskUserQuestion TodoWrite Agent skill lsp report_intent
            read_bash list_bash stop_bash read_powershell list_powershell stop_powershell
            read_agent list_agents write_agent sql session_store_sql task_complete exit_plan_mode
            fetch_copilot_cli_documentation

            read_file list_dir file_search grep_search semantic_search get_errors get_changed_files
            search_workspace_symbols list_code_usages read_project_structure test_search test_failure
            copilot_getNotebookSummary read_notebook_cell_output fetch_webpage github_repo get_vscode_api
            manage_todo_list runSubagent get_terminal_output get_task_output terminal_last_command
            terminal_selection
        """,
        write="""
            Write Edit

            create_file create_directory replace_string_in_file multi_replace_string_in_file
            insert_edit_into_file apply_patch edit_notebook_file
        """,
        execute=" ".join(_SHELLS),
    )

    def as_meant(self, payload: Payload) -> Payload:
        """A hook that was registered by hand as `preToolUse` gets the CLI's own names."""
        if "toolArgs" not in payload or payload.keys() & {"toolResult", "error"}:
            return payload
        tool, args = text(payload, "toolName"), payload["toolArgs"]
        return {
            **payload,
            "parent_agent_id": text(payload, "parentAgentId"),
            "tool_name": _AS_CLAUDE_NAMES_IT.get(tool, tool),
            "tool_input": args if tool == "apply_patch" and str(args)[:1] != "{" else decoded(args),
        }

    def read(self, payload: Payload) -> HookCall:
        args = payload.get("tool_input")
        if payload.get("tool_name") == "Edit":
            # That is also its name for a patch, which may come as bare text.
            patch = args if isinstance(args, str) else text(part(payload, "tool_input"), "input")
            args = {**part(payload, "tool_input"), "patch": patch} if patch else args
        names = _session(payload), text(payload, "tool_use_id")
        action = self.action(payload.get("tool_name"), args, payload.get("cwd"), *names)
        if action.tool == "Bash":
            action = replace(action, shell="powershell" if on_windows(action.cwd) else "bash")
        if action.call_id:
            return HookCall(action, id=action.call_id)
        return HookCall(named_by_content(action, "command", "path"), id=text(payload, "timestamp"))

    def answer(self, call: HookCall, allowed: bool, reason: str) -> Answer:
        # The CLI would take an allow over the owner's own `--deny-tool`.
        if allowed:
            return None
        # The CLI documents the first form, and VS Code the second.
        return {
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
            **before_tool("deny", reason),
        }

    def borrows(self, other: str, payload: Payload) -> bool:
        # Claude tells its mode, and never the time.
        is_its_form = "timestamp" in payload and payload.keys().isdisjoint(
            ("permission_mode", "cursor_version")
        )
        return other == "claude" and is_its_form

    def is_for_another(self, payload: Payload) -> bool:
        return payload.get("hookName") == "permissionRequest"

    def reports(self, payload: Payload) -> Iterator[Report]:
        event, session, why = payload["hook_event_name"], _session(payload), payload.get("reason")
        if event.startswith("PostToolUse"):
            yield from self._call_ended(payload)
        elif event == "Notification":
            if payload.get("notification_type") in _WAITS:
                yield Waits(session, text(payload, "message"))
        elif why == "error":
            yield failed_turn(session, "")
        elif not payload.get("agent_id"):
            yield TurnEnded(session, _last_message(payload), by_the_user=why in ("abort", "user_exit"))

    def _call_ended(self, payload: Payload) -> Iterator[CallEnded]:
        action = self.read(payload).action
        names = action.session, action.call_id
        if action.args.get("isBackground") or action.args.get("mode") in ("async", "background"):
            return
        if (
            action.tool in _SHELLS
            and not on_windows(action.cwd)
            and leaves_a_job(text(action.args, "command"))
        ):
            return
        if payload["hook_event_name"].endswith("Failure"):
            yield CallEnded(*names, False)
        elif "tool_result" not in payload:
            # VS Code does not say how it went.
            yield CallEnded(*names, None)
        elif action.tool != "Bash":
            yield CallEnded(*names, True)
        # With no exit code, the command is still running.
        elif ending := _ENDING.search(text(part(payload, "tool_result"), "text_result_for_llm")[-300:]):
            yield CallEnded(*names, int(ending[1]) == 0, int(ending[1]))

    def obstacles(self, hooks_file: Path, hook_is_new: bool = False) -> Iterator[str]:
        yield from super().obstacles(hooks_file)
        project = self.project_of(hooks_file)
        top = next((folder for folder in (project, *project.parents) if (folder / ".git").exists()), project)
        if top != project and hooks_file.parent.parent.name == self.project_folder:
            sentence = _("Copilot reads a project's hooks only at the top of its repository, %(folder)s.")
            yield f"{sentence % {'folder': top}} {_('Disconnect it here, and connect it there.')}"

    def switch_files(self, hooks_file: Path) -> list[Path]:
        users = (self.folder() / name for name in self.off_switch[0])
        in_project = hooks_file != self.settings_path(False)
        project = self.project_of(hooks_file) if in_project else Path.cwd()
        return [hooks_file, *users, *(project / name for name in _PROJECT_SETTINGS)]

    def advice(self, in_project: bool) -> Iterator[str]:
        yield _(
            "Copilot asks again after JMAX. To stop that, start its CLI with --allow-all, "
            "or choose Bypass Approvals in VS Code."
        )


def _session(payload: Payload) -> str:
    return as_name(text(payload, "parent_agent_id", "session_id", "sessionId"))


def _last_message(payload: Payload) -> str:
    """Copilot writes its transcript in the background, so the closing message can come after the hook."""
    path, deadline = text(payload, "transcript_path"), time.monotonic() + _TRANSCRIPT_LAG_SECONDS
    while True:
        records = latest_records(path, ".message", _MESSAGE_BYTES)
        last = next((each for each in records if each.get("type") in _MESSAGES), {})
        if last.get("type") == "assistant.message" and not part(last, "data").get("toolRequests"):
            return text(part(last, "data"), "content")
        if not path or payload["hook_event_name"] != "Stop" or time.monotonic() > deadline:
            return ""
        time.sleep(0.05)


CLIENT = Copilot()
