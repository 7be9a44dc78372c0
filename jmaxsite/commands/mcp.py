"""`jmax mcp -- SERVER…`"""

from guard.client.mcp_gateway import Gateway, parse_options
from jmaxsite.commands import parser
from jmaxsite.commands.overview import summaries


def main(argv: list[str]) -> int:
    options = parser("mcp", summaries()["mcp"])
    chosen = parse_options(options, argv)
    return Gateway(chosen.words, chosen.name).run()
