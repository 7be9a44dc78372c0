"""A short memory, for matching the several hook events that one call causes."""

import hashlib
import json
import time
from collections import OrderedDict
from typing import Generic, TypeVar

T = TypeVar("T")

KEEP_SECONDS = 600
MAX_KEPT = 1000


def fingerprint(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).digest()


class Recent(Generic[T]):
    def __init__(self) -> None:
        self._kept: OrderedDict[bytes, tuple[float, T]] = OrderedDict()

    def get(self, key: bytes) -> T | None:
        until, value = self._kept.get(key, (0.0, None))
        return value if time.monotonic() < until else None

    def put(self, key: bytes, value: T) -> None:
        self._kept[key] = time.monotonic() + KEEP_SECONDS, value
        self._kept.move_to_end(key)
        if len(self._kept) > MAX_KEPT:
            self._kept.popitem(last=False)
