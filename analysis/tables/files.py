"""From a path or an upload to bytes, within the size limits."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from analysis.errors import InputError
from analysis.tables.guesses import Guessing, Reading

MEGABYTE = 2**20
MOST_BYTES = 256 * MEGABYTE
MOST_UNPACKED_BYTES = 512 * MEGABYTE
MOST_ROWS = 2_000_000
MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class File(Guessing):
    """The bytes of an upload or of a file on disk, with the name that messages call it by."""

    name: str
    data: bytes = field(repr=False)
    reading: Reading = field(default_factory=Reading, repr=False, compare=False)

    @classmethod
    def of(cls, source: "Source", reading: Reading | None = None) -> "File":
        if isinstance(source, File):
            return source
        path = Path(source)
        try:
            with path.open("rb") as stream:
                check_size(path.name, path.stat().st_size, MOST_BYTES)
                return cls(path.name, stream.read(MOST_BYTES + 1), reading or Reading())
        except OSError as error:
            raise InputError(f"{source}: {error.strerror}.") from error

    @property
    def plain_name(self) -> str:
        """The name without any .gz."""
        return re.sub(r"(?i)\.gz\Z", "", self.name)

    @property
    def suffix(self) -> str:
        return Path(self.plain_name).suffix.lower()

    def unpacked(self) -> "File":
        """Return the contents of a gzip file, and any other file as it is."""
        check_size(self.name, len(self.data), MOST_BYTES)
        if not self.data.startswith(b"\x1f\x8b"):
            return self
        try:
            # It is measured first, so that one which expands without bound takes no memory.
            size = gzip.GzipFile(fileobj=io.BytesIO(self.data)).seek(MOST_UNPACKED_BYTES + 1)
            check_size(f"{self.name}, unpacked,", size, MOST_UNPACKED_BYTES)
            data = gzip.GzipFile(fileobj=io.BytesIO(self.data)).read(size)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} is a damaged or incomplete gzip file.") from error
        return File(self.name, data, self.reading)


Source = File | Path | str


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{what} is over the limit of {limit // MEGABYTE} MB. Split it into several files.")


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise InputError(f"{name} is over the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells.")
