"""`manage.py runserver` is `jmax serve`: one process, one switch, and no reloader to fork a second."""

import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from guard.client.home import DEFAULT_PORT
from jmaxsite import cli
from jmaxsite.commands.serve import LOOPBACK


class Command(BaseCommand):
    help = "Starts JMAX's server, as `jmax serve` does."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("addrport", nargs="?", default=str(DEFAULT_PORT), help="PORT or HOST:PORT")
        for habit in ("--noreload", "--nothreading", "--nostatic", "--insecure", "--skip-checks"):
            parser.add_argument(habit, action="store_true", help="accepted and ignored")

    def handle(self, *args: Any, **options: Any) -> None:
        host, _colon, port = options["addrport"].rpartition(":")
        host = {"": LOOPBACK, "0": "0.0.0.0"}.get(host, host.strip("[]"))
        sys.exit(cli.main(["serve", "--host", host, "--port", port]))
