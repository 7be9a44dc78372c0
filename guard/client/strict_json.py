"""JSON that every parser reads alike, so that what is judged is what runs."""

from typing import NoReturn

from guard.client.language import gettext as _


def without_repeated_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """An `object_pairs_hook`. Parsers disagree on which of two values counts."""
    merged = dict(pairs)
    if len(merged) < len(pairs):
        raise ValueError(_("an object repeats a key"))
    return merged


def no_constants(constant: str) -> NoReturn:
    """A `parse_constant`. Only Python takes NaN and Infinity for JSON."""
    raise ValueError(constant)
