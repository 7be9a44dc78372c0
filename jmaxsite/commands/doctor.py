"""`jmax doctor`"""

from jmaxsite import startup
from jmaxsite.commands import parser
from jmaxsite.commands.overview import summaries


def main(argv: list[str]) -> int:
    parser("doctor", summaries()["doctor"]).parse_args(argv)
    startup.prepare()

    from guard.connections.doctor import Level, checks

    levels = set()
    for check in checks():
        print(check, flush=True)
        levels.add(check.level)
    return int(Level.FAULT in levels)
