"""Inputs made to be slow or to break a reader, each at any size."""

from guard.engine import Action
from tests.engine.support import PROJECT, command

# (start, the piece that is repeated, end)
_BASH = [
    ("", "a;", ""),
    ("", "a|", "a"),
    ("", "\n", ""),
    ("", "(", ""),
    ("", "$(", ""),
    ("", "$((", ""),
    ("", "((", ""),
    ("", "${a:-", ""),
    ("", "`", ""),
    ("", '"', ""),
    ("", "\\", ""),
    ("", ")", ""),
    ("", "{", ""),
    ("", "[", ""),
    ("", "\0", ""),
    ("", "\ud800", ""),
    ("", "\U000f0001", ""),
    ("", "sudo ", "ls"),
    ("", "eval ", "ls"),
    ("", "a=$a$a;", ""),
    ("a=xx;", "a=$a$a;", "echo $a"),
    ("a=(x);", 'a+=("${a[@]}");', ""),
    ("", "cd a;", "rm x"),
    ("", "f(){ f; };f;", ""),
    ("", "for a in 1 2 3; do ", "ls"),
    ("", "cat <<E ", "\nE"),
    ("", "cat <<E\nE\n", ""),
    ("cat <<E\n", "$a ", "\nE"),
    ("cat <<E\n", "E", "\nE"),
    ("cat <<''\n", "x\n", ""),
    ("echo ", "{a,b}", ""),
    ("echo ", "{1..1000} ", ""),
    ("echo $'", "\\x41", "'"),
    ("rm ", "a ", ""),
    ("rm ", "a/", ""),
    ("rm ", "../", ""),
    ("rm ", "*", ""),
    ("rm /", "*/", ""),
    ("rm ", "[a", ""),
    ("rm -", "f", ""),
    ("rm ", "-f ", ""),
    ("rm ", "a*b*c ", ""),
    ("cp ", "a ", "b"),
    ("cat ", "a", ""),
    ("ls ", "é", ""),
    ("find . ", "-exec a {} + ", ""),
    ("printf ", "%s", " a b c"),
    ("pkill -f '", "(a*)*", "b'"),
    ("", "pkill -f '(.*.*)*(.*)+.*.*x';", ""),
    ("ps", "|grep -v x", "|xargs kill"),
    ("sed '", "s/a/b/e;", "' f"),
    ("awk '", 'system("', "'"),
    ("awk '", "print ", "'"),
    ("awk '", '"', "'"),
    ("awk '", '\\"', "'"),
    ("xdg-open http://", "a:", ""),
    ("curl -d ", "a", " u"),
    ("prisma ", "db ", ""),
    ("psql -c '", "delete from a where b;", "'"),
    ("psql -c 'delete from a where ", "(", "'"),
    ("python -c '", "os.remove(1)\n", "'"),
    ("python -c 'open;", "1+", "1'"),
    ("python -c 'open;", "(", "'"),
    ("python -c 'open;x=[", "1,", "]'"),
    ("python -c 'open;a", ".a()", "'"),
    ('python -c \'open;a="xx"\n', 'a=f"{a}{a}"\n', "'"),
    ("node -e '", "rmSync(", "'"),
    ("node -e '", "a=[", "'"),
    ("node -e '", "/*", "'"),
    ("osascript -e '", '"', "'"),
]
_POWERSHELL = [
    ("", "a;", ""),
    ("", "a|", "a"),
    ("", "(", ""),
    ("", "{", ""),
    ("", "[", ""),
    ("", "@{", ""),
    ("", '"$(', ""),
    ("", "<#", ""),
    ("", "'", ""),
    ("", "`", ""),
    ("", " ", "a"),
    ("", "\n", "a"),
    ("", "–", ""),
    ("", "1+", "1"),
    ("", "1,", "1"),
    ("", "${", ""),
    ("$a", ".b()", ""),
    ("$a='xx';", "$a+=$a;", ""),
    ("$a=1,2;", "$a=$a,$a;", ""),
    ("", "if(1){}", ""),
    ("", "function ", ""),
    ("", ":a ", ""),
    ("", "1,2|%{", ""),
    ("ri ", "a,", "a"),
    ("ri ", "-a ", ""),
    ("ri ", "/s", ""),
    ("gps|?{", "$_.Name -eq ", "}|kill"),
    ("pwsh -e ", "A", ""),
    ("cmd ", "/a", ""),
]
_CMD = [
    ("", "a&", ""),
    ("", "a|", "a"),
    ("", "(", ""),
    ("", ")", ""),
    ("", "^", ""),
    ("", '"', ""),
    ("", "%", ""),
    ("", "%a", ""),
    ("", ">a", ""),
    ("", "if a==a ", "a"),
    ("", "if a&", ""),
    ("", "for %a in (1 2) do ", "a"),
    ("", "for %a in (", ""),
    ("set a=xx&", "set a=%a%%a%&", ""),
    ("", "cmd /c ", "a"),
    ("del ", "a ", ""),
    ("del ", "a,", ""),
    ("del ", "/s", ""),
    ("start ", "/b ", "a"),
    ("python ", '\\"', ""),
]


def _nested(size):
    args = {"path": "a"}
    for _ in range(size // 8):
        args = {"a": args}
    return args


_ARGUMENTS = {
    "many fields": lambda size: {f"k{number}": "v" for number in range(size // 12)},
    "many objects": lambda size: {"items": [{"path": "a"}] * (size // 14)},
    "many paths": lambda size: {"paths": ["a"] * (size // 4)},
    "many commands": lambda size: {"commands": ["a"] * (size // 4)},
    "long argv": lambda size: {"argv": ["a"] * (size // 4)},
    "long path": lambda size: {"path": "a/" * (size // 2)},
    "long content": lambda size: {"path": "a", "content": "é" * size},
    "long patch": lambda size: {"patch": "--- a\n" * (size // 6)},
    "long SQL": lambda size: {"sql": "select 1;" * (size // 9) + "drop table a"},
    "deep": _nested,
}


def actions(size):
    """(a label, an action of about that many bytes)."""
    for shell, shapes in (("bash", _BASH), ("powershell", _POWERSHELL), ("cmd", _CMD)):
        for start, piece, end in shapes:
            text = start + piece * (size // len(piece.encode(errors="surrogatepass"))) + end
            yield ascii(f"{shell}: {start}{piece}…"), command(text, shell)
    for label, make in _ARGUMENTS.items():
        for name in ("delete_files", "frobnicate"):
            yield f"{name}: {label}", Action(name, make(size), cwd=PROJECT)
