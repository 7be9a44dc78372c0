"""JMAX installed as users install it, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.conftest import require
from tests.harness import ROOT, Server, shell

pytestmark = pytest.mark.slow

# pip needs the user's own settings and cache to reach its index.
PIP_ENVIRONMENT = {
    **os.environ,
    "HOME": os.environ["TESTS_REAL_HOME"],
    "USERPROFILE": os.environ["TESTS_REAL_HOME"],
}
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, env=PIP_ENVIRONMENT, **options)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree as a repository of its own."""
    git, folder = require("git"), tmp_path_factory.mktemp("source") / "jmax"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__"))
    run(git, "init", "-q", cwd=folder)
    run(git, "add", ".", cwd=folder)
    run(
        git,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
        "commit",
        "-qm",
        "all",
        cwd=folder,
    )
    return folder


def install(environment, *arguments):
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    python = shutil.which("python", path=environment / SCRIPTS)
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", *arguments)


def check_installation(folder, environment):
    server = Server(folder, command=[str(environment / SCRIPTS / "jmax")], JMAX_LANGUAGE="es")
    with server:
        owner = server.owner()
        assert "Piloto automático" in owner.get("/").text
        assert 'role="switch"' in owner.get("/admin/").text
        for asset in ("jmax/jmax.css", "jmax/topbar.js", "django_htmx/htmx-2.min.js", "admin/css/base.css"):
            assert owner.get(f"/static/{asset}").status_code == 200
        owner.switch(True)
        assert (
            server.decide(shell("sudo reboot"))["message"] == "ATENCIÓN: va a apagar o reiniciar el equipo."
        )
        [own_file] = environment.rglob("site-packages/jmaxsite/cli.py")
        assert (
            "borrar_lo_suyo"
            in server.decide({"tool": "delete_file", "args": {"path": str(own_file)}})["reasons"]
        )


@pytest.mark.timeout(600)
def test_from_a_wheel_with_only_its_declared_dependencies(source, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source)
    [wheel] = tmp_path.glob("jmax-*.whl")
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    assert {name.split("/")[0] for name in names} == {"jmaxsite", "guard", "channels_bridge"}
    assert {f"channels_bridge/voice/lead_ins/{language}.ogg" for language in ("en", "es")} <= names
    environment = tmp_path / "my programs"
    install(environment, "--no-compile", "-c", ROOT / ".ci/constraints.txt", wheel)
    check_installation(tmp_path / "run", environment)


@pytest.mark.timeout(600)
def test_from_a_git_url(source, tmp_path):
    environment = tmp_path / "environment"
    install(environment, "--no-deps", f"git+{source.as_uri()}")
    # The dependencies are borrowed. Python skips the .pth files in there, so the checkout stays out.
    [packages] = environment.rglob("site-packages")
    Path(packages, "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    check_installation(tmp_path / "run", environment)
