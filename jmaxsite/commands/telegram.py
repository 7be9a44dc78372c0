"""`jmax telegram pair`"""

from channels_bridge.telegram.command_line import pair_help, print_pairing_code
from jmaxsite import startup
from jmaxsite.commands import parser
from jmaxsite.commands.overview import summaries


def main(argv: list[str]) -> int:
    options = parser("telegram", summaries()["telegram"])
    options.add_subparsers(dest="verb", required=True, metavar="pair").add_parser("pair", help=pair_help())
    options.parse_args(argv)
    startup.prepare()
    print_pairing_code()
    return 0
