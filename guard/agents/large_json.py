"""Parses megabytes of JSON a little at a time. `json.loads` would keep every other thread waiting."""

import json
import re
from collections.abc import Callable
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]

# Part of a string that ends between two characters, so never inside an escape or a surrogate pair.
_PIECE = re.compile(r'(?:[^"\\]{1,256}|\\u[dD][89abAB]..(?=\\u[dD][c-fC-F]).{6}|\\u....|\\.){1,1024}')


def _string(text: str, start: int, strict: bool) -> tuple[str, int]:
    pieces, at = [], start
    while piece := _PIECE.match(text, at):
        try:
            pieces.append(scanstring(piece[0] + '"', 0, strict)[0])
        except json.JSONDecodeError as error:
            raise json.JSONDecodeError(error.msg, text, at + error.pos) from None
        at = piece.end()
    end: int = scanstring(text, at, strict)[1]
    return "".join(pieces), end


class PatientDecoder(json.JSONDecoder):
    """For `json.loads(cls=…)`."""

    def __init__(self, object_pairs_hook: Callable[[list[tuple[str, object]]], object]) -> None:
        super().__init__(object_pairs_hook=object_pairs_hook)
        self.parse_string = _string
        self.scan_once = py_make_scanner(self)
