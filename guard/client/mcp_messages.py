"""The JSON-RPC lines that the MCP gateway reads and writes."""

import json
from typing import Any

from guard.client.language import gettext as _
from guard.client.strict_json import no_constants, without_repeated_keys

Message = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, INVALID_PARAMS = -32700, -32600, -32602
# Legal inside one JSON text, yet some servers start a new message at them.
_LINE_BREAKS = {"\r": " ", "\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"}


def read(line: bytes) -> list[tuple[object, bytes]]:
    """Each message in a line, with the bytes to forward. A batch is taken apart. Raises ValueError."""
    text = line.decode("utf-8-sig").strip(" \t\r\n")
    try:
        parsed = json.loads(text, object_pairs_hook=without_repeated_keys, parse_constant=no_constants)
        if isinstance(parsed, list) and parsed:
            return [(message, encode(message)) for message in parsed]
    except RecursionError:
        raise ValueError(_("it is nested too deeply")) from None
    for character, harmless in _LINE_BREAKS.items():
        text = text.replace(character, harmless)
    return [(parsed, text.encode() + b"\n")]


def id_in(line: bytes) -> object:
    """The id of a request that `read` refused, so that its sender is not left waiting."""
    try:
        return json.loads(line.decode("utf-8-sig", "replace"))["id"]
    except (ValueError, RecursionError, KeyError, TypeError):
        return None


def is_unambiguous(message: Message) -> bool:
    """Some servers match keys in any letter case, or turn a list into a method's name."""
    params = message.get("params")
    return isinstance(message.get("method", ""), str) and not (
        _has_look_alike(message, "method", "params")
        or (isinstance(params, dict) and _has_look_alike(params, "name", "arguments"))
    )


def _has_look_alike(mapping: Message, *keys: str) -> bool:
    return any(key not in keys and key.casefold() in keys for key in mapping)


def encode(message: object) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def error(request_id: object, code: int, text: str) -> bytes:
    return encode({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}})


def tool_error(request_id: object, text: str) -> bytes:
    """A result and not a protocol error, so that the model gets to read it."""
    result = {"resultType": "complete", "isError": True, "content": [{"type": "text", "text": text}]}
    return encode({"jsonrpc": "2.0", "id": request_id, "result": result})


def still_waiting(token: object, beat: int) -> bytes:
    # Progress must rise, and stay below whatever the server reports afterwards.
    params = {"progressToken": token, "progress": beat / 1e6, "message": _("Waiting for the owner's answer")}
    return encode({"jsonrpc": "2.0", "method": "notifications/progress", "params": params})
