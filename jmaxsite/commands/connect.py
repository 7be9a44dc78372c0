"""`jmax connect CLIENT`"""

from guard.connections.connect import add_connect_options, connect
from jmaxsite import startup
from jmaxsite.commands import parser
from jmaxsite.commands.overview import summaries


def main(argv: list[str]) -> int:
    options = parser("connect", summaries()["connect"])
    add_connect_options(options)
    chosen = options.parse_args(argv)
    startup.prepare()
    for line in connect(chosen.client, chosen.project, chosen.allow_folder, chosen.unattended):
        print(line)
    return 0
