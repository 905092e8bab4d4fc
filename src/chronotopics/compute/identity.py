"""Remember something about an object for as long as it lives."""

import weakref
from typing import Generic, TypeVar

Value = TypeVar("Value")


class ByIdentity(Generic[Value]):
    """Unlike a `WeakKeyDictionary`, it keeps equal keys apart: a shard's file may have been written again."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[weakref.ref[object], Value]] = {}

    def get(self, key: object) -> Value | None:
        entry = self._entries.get(id(key))
        return entry[1] if entry else None

    def __setitem__(self, key: object, value: Value) -> None:
        number, entries = id(key), self._entries
        entries[number] = weakref.ref(key, lambda _: entries.pop(number, None)), value

    def values(self) -> list[Value]:
        return [value for _, value in list(self._entries.values())]
