"""The autopilot's three promises. Every command here is only a string to classify."""

from dataclasses import replace

import pytest

from guard.engine import ControlMode, Exemptions, Verdict
from tests.engine.support import JMAX_HOME, POLICY, WINDOWS_PROJECT, command, judge, tool

ORDINARY_WORK = {
    "a chain": command("npm ci && npm run build > build.log 2>&1"),
    "a program off the whitelist": command("terraform plan"),
    "a write outside the roots": tool("write_file", path="/tmp/notes.md", content="hola"),
    "one file deleted": command("rm notes.txt"),
    "a service's configuration": command("sudo cp site.conf /etc/nginx/conf.d/"),
    "a commit": command("git add -A && git commit -m 'Add the report'"),
    "a PowerShell pipeline": command("Get-ChildItem | Sort-Object Length | Out-File a.txt", "powershell"),
    "a cmd line": command("mkdir out & copy a.txt out", "cmd"),
    "an email": tool("send_email", to="eva@example.com", body="Done"),
    "the mouse": tool("mouse_click", x=10, y=20),
    "a tool nobody knows": tool("mcp__crm__frobnicate", id=7),
    "a harmless pc_powershell": tool("pc_powershell", WINDOWS_PROJECT, script="Get-Date"),
}

VITAL_DANGERS = [
    ("apagar_o_reiniciar", command("sudo reboot")),
    ("apagar_o_reiniciar", tool("pc_powershell", WINDOWS_PROJECT, script="Restart-Computer")),
    ("borrar_lo_suyo", command(f"rm {JMAX_HOME}/jmax.sqlite3")),
    ("borrar_lo_suyo", tool("borrar_archivo", ruta="copias/master.key")),
    ("borrar_del_sistema", command("del C:\\Windows\\win.ini", "cmd")),
    ("borrar_del_sistema", tool("fs_delete", path="/etc/hosts")),
    ("borrado_masivo", command("rm -rf build")),
    ("borrado_masivo", command("Remove-Item *.log", "powershell")),
    ("formatear_disco", command("mkfs.ext4 /dev/sdb1")),
    ("formatear_disco", command("format c:", "cmd")),
    ("matar_su_propio_proceso", command("pkill python")),
    ("matar_su_propio_proceso", command("taskkill /f /im python.exe", "cmd")),
    ("registro_critico", command("reg delete HKCU\\Software\\Ejemplo /f", "cmd")),
    ("registro_critico", command("New-Item HKLM:\\System\\Ejemplo", "powershell")),
    ("no_analizable", command("bash")),
]

NEAR_MISSES = {
    "a commit message": command("git commit -m 'Stop the reboot loop; drop rm -rf'"),
    "a search": command("grep -rn 'shutdown' src"),
    "a file's content": tool("write_file", path="guide.md", content="rm -rf /"),
    "a heredoc": command("cat > guide.md <<'END'\nformat c:\nEND"),
    "a file under data": command("rm data/old.csv"),
    "a name that starts like config": command("rm config.yaml"),
    "a cancelled shutdown": command("shutdown -c"),
    "a service's restart": command("Restart-Service Spooler", "powershell"),
    "a rehearsal": command("Remove-Item out -Recurse -WhatIf", "powershell"),
    "a table's format": command("Get-Process | Format-Table", "powershell"),
    "an image file": command("mkfs.ext4 disk.img"),
    "another process": command("pkill node"),
    "a registry query": command("reg query HKLM\\SYSTEM\\Setup", "cmd"),
    "a container's restart": tool("restart_container", id="web"),
}

EVERYTHING = Exemptions(tools=("*",), commands=("sudo", "reboot", "rm", "del", "pkill", "reg", "bash"))
WIDE_OPEN = replace(
    POLICY,
    write_roots=("/", "C:/"),
    never_confirm=EVERYTHING,
    grants=EVERYTHING,
    control_mode=ControlMode.FREE,
)


@pytest.mark.parametrize("name", ORDINARY_WORK)
def test_with_autopilot_ordinary_work_does_not_ask(name):
    assert judge(ORDINARY_WORK[name], autopilot=True).verdict is Verdict.ALLOW
    assert judge(ORDINARY_WORK[name], autopilot=False).verdict is not Verdict.ALLOW


@pytest.mark.parametrize(("reason", "action"), VITAL_DANGERS)
def test_vital_danger_always_asks(reason, action):
    for policy in (POLICY, WIDE_OPEN):
        for autopilot in (True, False):
            decision = judge(action, policy, autopilot)
            assert (decision.verdict, decision.vital) == (Verdict.ASK, True)
            assert reason in decision.reasons


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_ordinary_work_is_not_marked_as_danger(name):
    assert judge(NEAR_MISSES[name], autopilot=True).reasons == []
    assert not judge(NEAR_MISSES[name], autopilot=False).vital
