"""The server process's memory: the switch, waiting prompts, and the gate that joins them."""
