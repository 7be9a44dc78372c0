"""For `daphne jmaxsite.asgi:application`. `jmax serve` also tells clients its port, so prefer it."""

from jmaxsite import startup

startup.claim_home()
startup.prepare()

from jmaxsite.routing import Application  # noqa: E402

application = Application()
