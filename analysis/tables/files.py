"""From a path or an upload to bytes, text or lines, within the size limits."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from analysis.errors import InputError

MEGABYTE = 2**20
MOST_BYTES = 256 * MEGABYTE
MOST_UNPACKED_BYTES = 512 * MEGABYTE
MOST_ROWS = 2_000_000
MOST_CELLS = 50_000_000
BYTES_SAMPLED = 4 * MEGABYTE
NOT_ASCII = re.compile(rb"[\x80-\xff]")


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


class Text:
    """A file's text, in whichever encoding it was saved. It is decoded a piece at a time, to save memory."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.encoding = _encoding(file)
        self.line_feeds = 0
        try:
            for piece in self.pieces():
                if (position := piece.find("\0")) >= 0:
                    line = self.line_feeds + piece.count("\n", 0, position) + 1
                    raise InputError(
                        f"{file.name}, line {line}: there is a NUL character, which no text may hold."
                    )
                self.line_feeds += piece.count("\n")
        except UnicodeError as error:
            raise InputError(f"{file.name} cannot be read as text. Save it as UTF-8.") from error

    def stream(self) -> io.TextIOWrapper:
        """Open the text, with its line ends as they are."""
        stream = io.TextIOWrapper(io.BytesIO(self.file.data), self.encoding, newline="")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream

    def pieces(self) -> Iterator[str]:
        """Yield the text in runs of whole lines."""
        stream = self.stream()
        while piece := stream.read(MEGABYTE):
            yield piece + stream.readline()

    def lines(self) -> Iterator[str]:
        """Empty lines are kept. Unlike in str.splitlines, a form feed or U+2028 ends nothing."""
        for number, line in enumerate(self.stream(), 1):
            if number > MOST_ROWS:
                check_shape(self.file.name, number, 1)
            yield line.rstrip("\r\n")


def _encoding(file: File) -> str:
    import chardet

    sample = file.data[:BYTES_SAMPLED]
    # Its one accented letter may come at the end.
    if sample.isascii() and (accented := NOT_ASCII.search(file.data)):
        start = accented.start() // 4 * 4  # UTF-16 and UTF-32 are cut between characters
        sample += file.data[start : start + BYTES_SAMPLED]
    encoding = chardet.detect(sample, max_bytes=len(sample) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError(f"{file.name} is not a text file, or holds control characters. Save it as UTF-8.")
    return encoding


def decode(file: File) -> str:
    return Text(file).stream().read()


def open_text(source: Source) -> Text:
    return Text(File.of(source).unpacked())


def read_text(source: Source) -> str:
    return open_text(source).stream().read()


def read_lines(source: Source) -> list[str]:
    return list(open_text(source).lines())
