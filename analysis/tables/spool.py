"""A list too long for memory."""

import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TypeVar, overload

import msgspec

Item = TypeVar("Item")
BYTES_IN_MEMORY = 2**20
ITEMS_AT_ONCE = 100
_encode_into = msgspec.json.Encoder().encode_into


class Spool(Sequence[Item]):
    """Items that wait as lines of JSON in a temporary file. Reading one gives a copy.

    A short spool needs no file. The system removes the file however the process ends.
    """

    def __init__(self, shape: type[Item], items: Iterable[Item] = ()) -> None:
        self._decoder = msgspec.json.Decoder(shape)
        # Where each item starts, and then where the last one ends.
        self._offsets = array("q", [0])
        self._file: IO[bytes] | None = None
        self._bytes_in_file = 0
        self._newest = bytearray()
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        _encode_into(item, self._newest, -1)
        self._newest += b"\n"
        self._offsets.append(self._bytes_in_file + len(self._newest))
        if len(self._newest) > BYTES_IN_MEMORY:
            self._write_out()

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if index < 0:
            index = range(len(self))[index]
        return self._decoder.decode(self._read(index, index + 1))

    def __iter__(self) -> Iterator[Item]:
        for first in range(0, len(self), ITEMS_AT_ONCE):
            yield from self._decoder.decode_lines(self._read(first, min(first + ITEMS_AT_ONCE, len(self))))

    def _write_out(self) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._file.seek(self._bytes_in_file)
        self._bytes_in_file += self._file.write(self._newest)
        self._newest.clear()

    def _read(self, first: int, stop: int) -> bytes | bytearray:
        start, end, written = self._offsets[first], self._offsets[stop], self._bytes_in_file
        if self._file is None or start >= written:
            return self._newest[start - written : end - written]
        self._file.seek(start)
        if end <= written:
            return self._file.read(end - start)
        return self._file.read(written - start) + self._newest[: end - written]
