"""From a path or an upload to bytes, text or lines, within the size limits."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from analysis.errors import InputError

MEGABYTE = 2**20
MOST_BYTES = 256 * MEGABYTE
MOST_UNPACKED_BYTES = 512 * MEGABYTE
MOST_ROWS = 2_000_000
MOST_CELLS = 50_000_000
LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class File:
    """The bytes of an upload or of a file on disk, with the name that messages call it by."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def of(cls, source: "Source") -> "File":
        if isinstance(source, File):
            return source
        path = Path(source)
        try:
            with path.open("rb") as stream:
                check_size(path.name, path.stat().st_size, MOST_BYTES)
                return cls(path.name, stream.read(MOST_BYTES + 1))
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
            data = gzip.GzipFile(fileobj=io.BytesIO(self.data)).read(MOST_UNPACKED_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.name} is a damaged or incomplete gzip file.") from error
        check_size(f"{self.name}, unpacked,", len(data), MOST_UNPACKED_BYTES)
        return File(self.name, data)


Source = File | Path | str


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{what} is over the limit of {limit // MEGABYTE} MB. Split it into several files.")


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise InputError(f"{name} is over the limit of {MOST_ROWS:,} rows or {MOST_CELLS:,} cells.")


def decode(file: File) -> str:
    """Return the file's text, in whichever encoding it was saved."""
    import chardet

    # Its one accented letter may come at the end, so the whole file is looked at.
    encoding = chardet.detect(file.data, max_bytes=len(file.data) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError(f"{file.name} is not a text file, or holds control characters. Save it as UTF-8.")
    try:
        text = file.data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"{file.name} cannot be read as text. Save it as UTF-8.") from error
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise InputError(f"{file.name}, line {line}: there is a NUL character, which no text may hold.")
    return text


def read_text(source: Source) -> str:
    return decode(File.of(source).unpacked())


def read_lines(source: Source) -> list[str]:
    """Empty lines are kept. Unlike str.splitlines, a form feed or U+2028 inside a segment ends nothing."""
    file = File.of(source)
    lines = LINE_END.split(read_text(file), MOST_ROWS + 1)
    check_shape(file.name, len(lines) - 1, 1)
    return lines if lines[-1] else lines[:-1]
