"""`jmax autostart on|off`"""

import sys

from guard.connections import autostart
from jmaxsite import startup
from jmaxsite.commands import parser
from jmaxsite.commands.overview import summaries
from jmaxsite.commands.serve import port_number


def main(argv: list[str]) -> int:
    options = parser("autostart", summaries()["autostart"])
    options.add_argument("state", choices=["on", "off"])
    options.add_argument("--port", type=port_number, help=autostart.port_help())
    chosen = options.parse_args(argv)
    service = autostart.service_for(sys.platform)
    if chosen.state == "on":
        startup.prepare()
    for line in (
        autostart.turn_on(service, chosen.port) if chosen.state == "on" else autostart.turn_off(service)
    ):
        print(line)
    return 0
