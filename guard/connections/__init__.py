"""Setting up agents' clients and the login service, and checking them."""

from guard.client.transport import JmaxError


class SetupError(JmaxError):
    """The message tells the owner what to mend."""
