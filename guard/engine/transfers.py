"""Copies and moves."""

from guard.engine import paths
from guard.engine.call import Call
from guard.engine.effects import IF_FOLDER, Does
from guard.engine.words import UNKNOWN, Glob

_MOST_SOURCES_FOLLOWED = 200


def transfer(
    call: Call,
    sources: list[str],
    destination: str,
    *,
    moves: bool = False,
    recursive: bool = False,
    into: bool = False,
    does: Does = Does.REPLACE,
) -> None:
    """`into` says that the destination is a folder; otherwise it may be a folder or the new name."""
    call.touch(Does.MOVE_AWAY if moves else Does.READ, sources, recursive or moves)
    if not destination:
        return
    into = into or len(sources) > 1 or destination.endswith(("/", "\\")) or destination in (".", "..")
    if not into:
        call.touch(does, (destination,), recursive or moves)
    for source in sources[:_MOST_SOURCES_FOLLOWED]:
        name = paths.last_part(source)
        inside = f"{destination}/{name if name != '..' else UNKNOWN}"
        if name == ".":
            call.touch_within(does, destination)
        else:
            word = Glob(inside) if isinstance(source, Glob) else inside
            call.touch(does, (word,), recursive or moves, "" if into else IF_FOLDER)
