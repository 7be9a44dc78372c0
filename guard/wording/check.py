"""The texts of `jmax check`."""

from django.utils.translation import gettext_lazy as _

DESCRIPTION = _("Explain the verdict on a command. Needs no server and runs nothing.")
AUTOPILOT = _("decide as if autopilot were on or off (default: off)")
SHELL = _("the shell that would read the command (default: by the folder's style)")
CWD = _("the folder it would run in (default: this one)")
PACK = _("also apply this pack; may be repeated")
JSON = _("print the decision as JSON")
BATCH = _("read actions as JSON Lines on stdin, and print one decision a line")
COMMAND = _("the command, in quotes")
ONE_SOURCE = _("Give either a command, in quotes, or --batch.")
NOT_JSON = _("This line is not valid JSON.")
NOT_TEXT = _("This line is not valid UTF-8 or UTF-16.")
LINE_TOO_LONG = _("This line is longer than the limit of 8 MB.")
