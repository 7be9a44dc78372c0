"""The owner's pages and their socket."""
