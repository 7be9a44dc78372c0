"""`jmax disconnect CLIENT`"""

from guard.connections.connect import add_client_options, disconnect
from jmaxsite import startup
from jmaxsite.commands import parser
from jmaxsite.commands.overview import summaries


def main(argv: list[str]) -> int:
    options = parser("disconnect", summaries()["disconnect"])
    add_client_options(options)
    chosen = options.parse_args(argv)
    for line in disconnect(chosen.client, chosen.project, startup.prepare):
        print(line)
    return 0
