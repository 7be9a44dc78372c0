"""Claude Code."""

from dataclasses import replace

from guard.agents.adapters.base import PERMISSION_REQUEST, Adapter, Answer, Call, Payload, text, tool_kinds

_SHELLS = {"Bash": "bash", "Monitor": "bash", "PowerShell": "powershell"}


class Claude(Adapter):
    events = ("PreToolUse", PERMISSION_REQUEST)
    kinds = tool_kinds(
        read="""
            Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch Skill
            ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool RefreshMcpTools
            Agent Task SendMessage ListAgents TaskStop TaskOutput BashOutput KillShell ReadNotifications
            TodoWrite TaskCreate TaskGet TaskUpdate TaskList ReportFindings StructuredOutput CronList
            AskUserQuestion EnterPlanMode ExitPlanMode ProposeGoal ProposeSkills
        """,
        write="Write Edit MultiEdit NotebookEdit",
        execute="Bash PowerShell Monitor Workflow",
        send="PushNotification RemoteTrigger Artifact",
        unknown="CronCreate CronDelete ScheduleWakeup EnterWorktree ExitWorktree",
    )

    def read(self, payload: Payload) -> Call:
        action = self.action(payload.get("tool_name"), payload.get("tool_input"), payload.get("cwd"))
        return Call(
            replace(action, shell=_SHELLS.get(action.tool)),
            session=text(payload, "session_id"),
            id=text(payload, "tool_use_id"),
            essence=text(action.args, "command").strip() if action.tool in _SHELLS else None,
            permission_request=payload.get("hook_event_name") == PERMISSION_REQUEST,
            leaves_sandbox=bool(action.args.get("dangerouslyDisableSandbox")),
            is_dialog=action.tool == "AskUserQuestion",
        )

    def answer(self, call: Call, allowed: bool, reason: str) -> Answer:
        output: dict[str, object]
        if call.permission_request:
            decision = {"behavior": "allow"} if allowed else {"behavior": "deny", "message": reason}
            output = {"hookEventName": PERMISSION_REQUEST, "decision": decision}
        else:
            output = {
                "hookEventName": "PreToolUse",
                "permissionDecision": "allow" if allowed else "deny",
                "permissionDecisionReason": reason,
            }
        return {"hookSpecificOutput": output}
