"""Python values as the JSON that JMAX judges."""

import dataclasses
import io
import os
from collections.abc import Collection, Iterator, Mapping
from enum import Enum

from guard.client.language import gettext as _


def plain(value: object) -> object:
    if isinstance(value, Enum):
        return plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bytes | bytearray):
        return value.decode("utf-8", "replace")
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if not isinstance(value, type) and callable(dump := getattr(value, "model_dump", None)):
        return plain(dump())
    if isinstance(value, Collection):
        return [plain(item) for item in value]
    if isinstance(value, Iterator) and not isinstance(value, io.IOBase):
        raise TypeError(_("JMAX cannot judge an iterator without using it up. Pass a list."))
    return str(value)
