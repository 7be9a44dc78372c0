from guard.live.gate import Gate


def start_channels(gate: Gate) -> None:
    """Called once, on the server's event loop."""
