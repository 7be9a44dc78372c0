"""`jmax login-link`"""

from jmaxsite import startup
from jmaxsite.commands import parser
from jmaxsite.commands.overview import summaries


def main(argv: list[str]) -> int:
    parser("login-link", summaries()["login-link"]).parse_args(argv)
    startup.prepare()

    from guard.owner import new_login_link

    print(new_login_link())
    return 0
