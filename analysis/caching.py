"""What a process keeps in memory to save doing it again. Every cache is here, with its limit in bytes."""

import functools
import gc
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import NamedTuple, ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MEGABYTE = 10**6
# What a cache's own tables spend on an entry.
ENTRY_BYTES = 200
# These stay in memory whatever is kept.
CODE = (type, ModuleType, FunctionType, BuiltinFunctionType)


def bytes_held(*values: object) -> int:
    """Return the size of the values and all that they refer to, counting each object once."""
    seen: set[int] = set()
    total, reached = 0, list(values)
    while reached:
        new = {id(each): each for each in reached if id(each) not in seen and not isinstance(each, CODE)}
        seen.update(new)
        total += sum(map(sys.getsizeof, new.values()))
        reached = gc.get_referents(*new.values())
    return total


class _Entry(NamedTuple):
    value: object
    size: int


class Cache:
    """Drops the least recently used values to stay within `most_bytes`. The newest stays, however large.

    A value is measured when it comes in, so it must not grow afterwards.
    """

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self.bytes = most_bytes, 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._changing = threading.Lock()
        self._making: dict[Hashable, threading.Lock] = {}

    def keep(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        """Decorate a function whose result depends on its arguments alone."""
        entries = self._entries

        @functools.wraps(function)
        def cached(*args: Arguments.args, **named: Arguments.kwargs) -> Result:
            key = (function, args, *named.items())
            try:  # Without a lock: if another thread drops the entry meanwhile, this is a miss.
                entries.move_to_end(key)
                value = entries[key].value
            except KeyError:
                value = self._make(key, functools.partial(function, *args, **named))
            return cast(Result, value)

        return cached

    def _make(self, key: Hashable, make: Callable[[], object]) -> object:
        """One thread makes the value. Only those that want the same one wait for it."""
        with self._making.setdefault(key, threading.Lock()):
            try:
                if entry := self._entries.get(key):
                    return entry.value
                value = make()
                self._put(key, value)
                return value
            finally:
                self._making.pop(key, None)

    def _put(self, key: Hashable, value: object) -> None:
        entry = _Entry(value, ENTRY_BYTES + bytes_held(key, value))
        with self._changing:
            if replaced := self._entries.pop(key, None):
                self.bytes -= replaced.size
            while self._entries and self.bytes + entry.size > self.most_bytes:
                self.bytes -= self._entries.popitem(last=False)[1].size
            self._entries[key] = entry
            self.bytes += entry.size


# They are separate so that a flood of cheap values cannot push out a costly one.
PACKED_DESIGNS = Cache(48 * MEGABYTE)
WHOLE_DESIGNS = Cache(40 * MEGABYTE)
# Participants' pages, and their ways through them.
PAGES = Cache(40 * MEGABYTE)
WORKED_OUT = Cache(12 * MEGABYTE)
