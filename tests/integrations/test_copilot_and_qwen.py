"""Events as Copilot CLI and Qwen Code really send them, and as VS Code's documentation has them."""

import itertools
import json
import subprocess
import sys
import threading

import pytest

from guard.integrations import CLIENTS, sender_of
from guard.integrations.base.hook_command import denying_by_exit_for_powershell, hook_words
from guard.integrations.base.reports import CallEnded, TurnEnded, Waits
from tests.engine.support import PROJECT, WINDOWS_PROJECT, judge
from tests.harness import in_background, wait_for
from tests.integrations.hooks import answer_next, denial, endings, payload, post, report
from tests.integrations.test_what_clients_really_send import in_shell

_moments = itertools.count()
PATCH = "*** Begin Patch\n*** Delete File: a\n*** End Patch"


def event(tool, args, cwd=PROJECT, name="PreToolUse", **more):
    common = {"session_id": "s", "timestamp": f"2026-01-01T00:00:00.{next(_moments)}Z", "cwd": str(cwd)}
    return {"hook_event_name": name, **common, "tool_name": tool, "tool_input": args, **more}


def ends(client, *arguments, **fields):
    return [(end.ok, end.exit_code) for end in CLIENTS[client].reports(event(*arguments, **fields))]


@pytest.fixture(scope="module")
def connected(shared_server):
    for client in ("copilot", "qwen", "claude"):
        assert shared_server.jmax("connect", client).returncode == 0
    shared_server.signed_in = shared_server.owner()
    return shared_server


@pytest.fixture
def server(connected):
    connected.api("POST", "autopilot/off")
    connected.sql("DELETE FROM guard_entry")
    return connected


@pytest.mark.parametrize(
    ("client", "tool", "args", "cwd", "reason"),
    [
        ("copilot", "Bash", {"command": "reboot", "description": "x"}, PROJECT, "apagar_o_reiniciar"),
        ("copilot", "Bash", {"command": "echo '<<'; ri a -r"}, WINDOWS_PROJECT, "borrado_masivo"),
        ("copilot", "write_bash", {"shellId": "1", "input": "reboot"}, PROJECT, "apagar_o_reiniciar"),
        ("copilot", "Write", {"path": "~/.copilot/hooks/a.json", "file_text": ""}, PROJECT, "borrar_lo_suyo"),
        ("copilot", "Edit", PATCH.replace(" a", " .github/hooks/jmax.json"), PROJECT, "borrar_lo_suyo"),
        (
            "copilot",
            "run_in_terminal",
            {"command": "ri a -r", "goal": "x"},
            WINDOWS_PROJECT,
            "borrado_masivo",
        ),
        ("copilot", "create_and_run_task", {"task": {"command": "reboot"}}, PROJECT, "apagar_o_reiniciar"),
        ("copilot", "run_in_terminal", {"command": "ls", "explanation": "reboot"}, PROJECT, None),
        ("copilot", "sql", {"query": "DROP TABLE todos"}, PROJECT, None),
        ("qwen", "monitor", {"command": "reboot"}, PROJECT, "apagar_o_reiniciar"),
        ("qwen", "run_shell_command", {"command": "rd /s /q a"}, WINDOWS_PROJECT, "borrado_masivo"),
        ("qwen", "edit", {"file_path": ".qwen/settings.json", "new_string": ""}, PROJECT, "borrar_lo_suyo"),
    ],
)
def test_a_call_is_judged_by_what_it_does(client, tool, args, cwd, reason):
    assert judge(CLIENTS[client].read(event(tool, args, cwd)).action).reasons == [reason] * bool(reason)


@pytest.mark.parametrize(
    ("client", "tool", "key"),
    [
        ("gemini", "run_shell_command", "dir_path"),
        ("cursor", "Shell", "working_directory"),
        ("qwen", "run_shell_command", "directory"),
        ("opencode", "bash", "workdir"),
        ("hermes", "terminal", "workdir"),
        ("openclaw", "exec", "workdir"),
    ],
)
def test_a_commands_own_relative_folder_counts_once(client, tool, key):
    action = CLIENTS[client].read(event(tool, {"command": "rm a", key: "sub"})).action
    assert (action.cwd, *(file.path for file in judge(action).deleted)) == (
        f"{PROJECT}/sub",
        f"{PROJECT}/sub/a",
    )


def test_copilot_hears_a_denial_and_never_an_allow_even_through_claudes_hook(server):
    call = event("Bash", {"command": "ls"}, server.workspace)
    hooks = [in_background(post, server, client, call) for client in ("copilot", "claude")]
    answer_next(server, server.signed_in, "yes")
    assert [hook.result(30) for hook in hooks] == [None, None]
    request = {"hookName": "permissionRequest", "sessionId": "s", "timestamp": 1, "toolName": "bash"}
    assert post(server, "claude", request) is None
    result = {"text_result_for_llm": "\n<shellId: 0 completed with exit code 3>"}
    report(
        server,
        "claude",
        event("Bash", {"command": "ls"}, server.workspace, "PostToolUse", tool_result=result),
    )
    assert endings(server) == [(False, 3)]

    for client in ("copilot", "claude"):
        answer = post(server, client, event("Bash", {"command": "ls && ls"}, server.workspace))
        reason = denial("claude", {"hookSpecificOutput": answer.pop("hookSpecificOutput")})
        assert "one command at a time" in reason
        assert answer == {"permissionDecision": "deny", "permissionDecisionReason": reason}


@pytest.mark.parametrize("spelled", [json.dumps, dict])
def test_copilots_own_names_are_read_for_a_hook_that_was_registered_by_hand(server, spelled):
    def answer(tool, **args):
        common = {"sessionId": "s", "timestamp": 1, "cwd": str(server.workspace)}
        return post(server, "copilot", {**common, "toolName": tool, "toolArgs": spelled(args)})

    assert answer("view", path="a") is None
    assert "one command at a time" in answer("bash", command="ls && ls")["permissionDecisionReason"]


def test_only_copilots_events_are_taken_for_copilots():
    assert sender_of(event("Bash", {}), "claude").name == "copilot"
    assert sender_of(payload("claude", "Bash", {}, "/", timestamp="1"), "claude").name == "claude"
    assert sender_of(payload("cursor", "Shell", {}, "/", timestamp="1"), "claude").name == "cursor"
    assert sender_of(event("Bash", {}), "qwen").name == "qwen"


def test_vs_codes_call_and_its_end_are_matched_by_id(server):
    server.signed_in.switch(True)
    call = event("create_file", {"filePath": "a", "content": "x"}, server.workspace, tool_use_id="t1")
    assert post(server, "copilot", call) is None
    report(server, "copilot", {**call, "hook_event_name": "PostToolUse", "tool_response": "Made."})
    entry = server.log()[-1]
    assert (entry["call_id"], entry["ok"]) == ("t1", None)
    assert json.loads(entry["written"]) == [(server.workspace / "a").as_posix()]


def test_copilot_is_told_on_stdout_why_there_is_no_decision(tmp_path, monkeypatch):
    monkeypatch.setenv("JMAX_HOME", str(tmp_path))
    result = subprocess.run(hook_words("copilot", False), input=b"{}", capture_output=True)
    answer = json.loads(result.stdout)
    assert (result.returncode, answer["permissionDecision"]) == (2, "deny")
    assert "connect copilot" in answer["permissionDecisionReason"]


def test_how_a_command_ended_is_read_after_its_own_output():
    def copilot(told, **args):
        result = {"text_result_for_llm": told}
        return ends("copilot", "Bash", {"command": "a", **args}, name="PostToolUse", tool_result=result)

    def qwen(told, name="PostToolUse"):
        fields = {"error": told} if name.endswith("Failure") else {"tool_response": {"llmContent": told}}
        return ends("qwen", "run_shell_command", {"command": "a"}, name=name, **fields)

    line = "\n<shellId: 0 completed with exit code {}>".format
    assert copilot(line(3) + line(0)) == [(True, 0)]
    assert copilot(line(0) + "\n<command is still running>") == copilot(line(0), mode="async") == []
    lines = "\nExit Code: {}\nSignal: (none)\nProcess Group PGID: 7".format
    assert qwen(lines(3) + lines(0)) == [(True, 0)]
    assert qwen(lines(0) + lines(3), "PostToolUseFailure") == [(False, 3)]
    assert qwen(lines("(none)")) == [(False, None)]
    assert qwen("Background shell started.") == []


@pytest.mark.parametrize("client", ["copilot", "qwen"])
def test_turns_and_waits_are_told_but_not_a_subagents_end(client):
    def told(name, **fields):
        return list(CLIENTS[client].reports({"hook_event_name": name, "session_id": "s", **fields}))

    assert told("Stop") == [TurnEnded("s")]
    assert told("Stop", agent_id="a") == told("Notification", notification_type="auth_success") == []
    assert told("Notification", notification_type="permission_prompt", message="m") == [Waits("s", "m")]
    (failure,) = told("PostToolUseFailure", tool_name="glob", tool_input={}, tool_use_id="t")
    assert failure == CallEnded("s", "t", False)


def test_a_prompt_of_qwens_expires_before_qwen_would_go_ahead(server):
    hook = in_background(post, server, "qwen", event("write_file", {"file_path": "a"}, server.workspace))
    with server.signed_in.socket() as page:
        (seconds,) = page.until(lambda state: state["waiting"])["waiting"].values()
    assert seconds <= 45
    answer_next(server, server.signed_in, "no")
    assert denial("claude", hook.result(30))


def test_qwens_hook_has_a_short_deadline_of_its_own(server):
    script = (
        "import sys; from guard.client import relay; assert relay.SHORT_DEADLINES['qwen'] < 55\n"
        "relay.SHORT_DEADLINES['qwen'] = 1; sys.exit(relay.relay('qwen', relay.from_home))"
    )
    call = json.dumps(event("write_file", {"file_path": "a"}, server.workspace)).encode()
    words = [sys.executable, "-c", script, "qwen", server.jmax_home]
    result = subprocess.run(words, input=call, capture_output=True, env=server.environment, timeout=40)
    assert result.returncode == 2 and b"ran out of time" in result.stderr
    wait_for(lambda: server.status()["pending"] == 0)


@pytest.mark.slow
def test_on_windows_qwen_is_denied_by_an_exit_code_that_no_profile_can_hide(tmp_path):
    def run(code):
        line = denying_by_exit_for_powershell([sys.executable, "-c", code])
        return in_shell("pwsh", f"Write-Output Hola; {line}", b"in")[0]

    assert run("assert input() == 'in'") == 0
    assert run("print('hookSpecificOutput')") == run("exit(1)") == 2
    assert in_shell("pwsh", denying_by_exit_for_powershell([str(tmp_path / "gone")]), b"")[0] == 2


@pytest.mark.parametrize("is_written", [True, False])
def test_copilots_closing_message_may_reach_its_transcript_after_the_hook(tmp_path, is_written):
    transcript = tmp_path / "events.jsonl"

    def write(content, tools):
        record = {"type": "assistant.message", "data": {"content": content, "toolRequests": tools}}
        with transcript.open("a") as file:
            print(json.dumps(record), file=file)

    write("Let me look.", [{"name": "bash"}])
    if is_written:
        threading.Timer(0.2, write, ("Done.", [])).start()
    stop = {"hook_event_name": "Stop", "session_id": "s", "transcript_path": str(transcript)}
    (ended,) = CLIENTS["copilot"].reports(stop)
    assert ended.said == ("Done." if is_written else "")
