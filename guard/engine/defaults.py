"""Built-in names, and what a new installation starts with."""

import re

OWN_NAMES = ("config", "data", "secrets.env", "master.key", "licencias")
PACK_NAMES = ("git", "databases", "containers", "cloud", "secrets")
# A client's folder, at any level, and what in it registers or switches off hooks.
HOOK_FILES = {
    ".claude": ("settings.json", "settings.local.json"),
    ".codex": ("hooks.json", "config.toml", "requirements.toml"),
    ".gemini": ("settings.json", "trustedfolders.json", "policies"),
    ".cursor": ("hooks.json",),
}


def _entries(text: str) -> tuple[str, ...]:
    return tuple(" ".join(entry.split()) for entry in text.split(","))


# An entry of this preset never covers a call that writes, deletes or starts another program.
READ_ONLY_PRESET = _entries(
    """ls, cat, head, tail, wc, nl, pwd, echo, grep, rg, diff, stat, du, df, which, whoami, uname, basename,
    dirname, realpath, cut, ps, git status, git diff, git log, git show, git blame, git ls-files,
    git rev-parse, dir, type, findstr, where, tasklist, Get-ChildItem, Get-Content, Get-Item, Get-Location,
    Get-Date, Get-Process, Get-Command, Select-String, Test-Path, Resolve-Path, Write-Output"""
)

DEFAULT_WHITELIST = READ_ONLY_PRESET + _entries(
    """cd, printf, find, sort, uniq, tr, tree, file, date, jq, sed, sleep, mkdir, touch, cp, mv, rm, rmdir,
    git add, git commit, git branch, git switch, git checkout, git restore, git stash, git fetch, git pull,
    git merge, git init, git push, git clone, git remote, git tag, git rm, git mv, git reset, hostname, id,
    true, test, chmod, ln, tar, zip, unzip, python --version, python3 --version, node --version, pip install,
    npm install, pytest, python -m pytest, python3 -m pytest, ruff, mypy, pip list, pip show, npm test, npm
    run, npm ci, npm ls, cargo build, cargo check, cargo test, go build, go test, go vet, dotnet build, dotnet
    test, make, copy, move, ren, del, md, rd, Set-Location, New-Item, Copy-Item, Move-Item, Rename-Item,
    Remove-Item, Set-Content, Add-Content, Write-Host, Get-Help, ver, jmax check, jmax status"""
)

_RUNS_ANY_CODE = re.compile(
    r"(?:.*[/\\])?(?:(?:ba|z|da|k|c|tc|fi|a)?sh|pwsh|powershell|cmd|(?:python|pypy)[\d.]*w?|py|node(?:js)?|deno"
    r"|bun|perl|ruby|php|lua|osascript|[gm]?awk|eval|source|iex|invoke-expression|[cw]script|npx|uvx)(?:\.exe)?"
)
_CODE_FLAGS = frozenset({"-c", "-e", "-r", "-m", "-lc", "-", "/c", "/k", "-command", "-file", "run", "eval"})


def gives_away_everything(whitelist_entry: str) -> bool:
    """Whether the entry lets an agent run code of its own choosing: a bare shell or interpreter."""
    program, *leading = whitelist_entry.lower().split() or [""]
    return _RUNS_ANY_CODE.fullmatch(program.strip("\"'")) is not None and _CODE_FLAGS.issuperset(leading)
