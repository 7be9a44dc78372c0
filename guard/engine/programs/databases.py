"""Database clients, and the frameworks' commands that reset a database."""

import re

from guard.engine.call import Call
from guard.engine.catalog import program
from guard.engine.effects import Does
from guard.engine.options import Options, Parameters
from guard.engine.words import OPAQUE, Flow, names

# Client: (its SQL dialect, the options that carry SQL, its other options with a value).
_CLIENTS = {
    "psql": ("postgres", "-c --command", "-h -p -U -d -f -v -o"),
    "pgcli": ("postgres", "-c", "-h -p -U -d"),
    "cockroach": ("postgres", "-e --execute", "--url"),
    "mysql": ("mysql", "-e --execute", "-h -u -P -D -S"),
    "mariadb": ("mysql", "-e --execute", "-h -u -P -D -S"),
    "mycli": ("mysql", "-e --execute", "-h -u -P -D"),
    "sqlcmd": ("tsql", "-Q -q", "-S -U -P -d -i -o"),
    "clickhouse-client": ("clickhouse", "-q --query", "-h --host"),
    "snowsql": ("snowflake", "-q --query", "-a -u -d"),
    "cqlsh": ("", "-e --execute", "-u -p -k"),
    "sqlplus": ("oracle", "", ""),
}
_MONGO_WIPES = re.compile(r"\.(?:dropDatabase|drop)\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?\)")
_SCRIPT_TEXT = re.compile(r"""'(?:[^'\\]++|\\.)*'?|"(?:[^"\\]++|\\.)*"?|//[^\n]*+""")
_RESETS = re.compile(
    r"""(?:^|\s)(?:db:(?:drop|reset|purge|wipe|truncate_all|schema:load|migrate:reset|seed:replant|migrate:undo:all)
    (?::all)?|migrate:(?:fresh|refresh|reset)|ecto\.(?:drop|reset)|(?:doctrine:)?(?:schema|database):drop
    |(?:migrate|db|database)\ (?:reset|drop)|--force-reset|--accept-data-loss|downgrade\ base|drop-?[aA]ll
    |migrate:rollback\ --all)(?:\s|$)""",
    re.VERBOSE,
)


def _piped(call: Call) -> list[str]:
    return [call.stdin.text] if call.stdin is not None and call.stdin.text else []


def _run_sql(call: Call, texts: list[str], dialect: str) -> None:
    for text in texts + _piped(call):
        call.note(Does.RUN_SQL, text, dialect)


@program(" ".join(_CLIENTS))
def sql_client(call: Call) -> Flow:
    dialect, carriers, valued = _CLIENTS[call.name]
    # MySQL's password is glued to its flag.
    args = [arg for arg in call.args if dialect != "mysql" or not arg.startswith("-p")]
    _run_sql(call, Options(args, f"{carriers} {valued}").values(carriers), dialect)
    return OPAQUE


@program("sqlite3 sqlite duckdb litecli")
def file_database(call: Call) -> Flow:
    options = Options(call.args, "-cmd -c -separator -init", whole=True)
    call.touch(Does.READ, [name.removeprefix("file:").partition("?")[0] for name in options.operands[:1]])
    _run_sql(
        call,
        options.operands[1:] + options.values("-cmd -c"),
        "duckdb" if call.name == "duckdb" else "sqlite",
    )
    return OPAQUE


@program("invoke-sqlcmd")
def invoke_sql(call: Call) -> None:
    parameters = Parameters(
        call.args, "query serverinstance database inputfile username password", positional="query"
    )
    _run_sql(call, parameters.values("query"), "tsql")


@program("dropdb mysqladmin pg_dropcluster")
def drop_database(call: Call) -> None:
    if call.name != "mysqladmin" or "drop" in call.args:
        call.note(Does.WIPE_DATABASE, call.excerpt)


@program("redis-cli valkey-cli keydb-cli")
def redis(call: Call) -> None:
    lines = [
        Options(call.args, "-h -p -a -n -u -s --user --pass").operand(0),
        *"".join(_piped(call)).splitlines(),
    ]
    if any(line.lower().split()[:1] in (["flushall"], ["flushdb"]) for line in lines):
        call.note(Does.WIPE_DATABASE, call.excerpt)


@program("mongosh mongo")
def mongo(call: Call) -> None:
    for script in Options(call.args, "--eval").values("--eval") + _piped(call):
        if _MONGO_WIPES.search(_SCRIPT_TEXT.sub("''", script)):
            call.note(Does.WIPE_DATABASE, script)


def framework_task(call: Call, args: list[str]) -> None:
    """Django's management commands."""
    verb, *rest = Options(args, "--settings --database").operands or [""]
    if (
        verb in names("flush reset_db reset_schema") or (verb == "migrate" and rest[1:] == ["zero"])
    ) and "--help" not in args:
        call.note(Does.WIPE_DATABASE, call.excerpt)
    elif verb == "dbshell":
        _run_sql(call, [], "")


@program(
    """prisma rails rake artisan mix sequelize sequelize-cli typeorm knex supabase alembic flask dotnet diesel
    sqlx liquibase flyway"""
)
def framework(call: Call) -> None:
    words = " ".join(arg for arg in call.args if " " not in arg)
    if _RESETS.search(words) or (call.name == "flyway" and "clean" in call.args):
        call.note(Does.WIPE_DATABASE, call.excerpt)
    call.handed(call.args)
