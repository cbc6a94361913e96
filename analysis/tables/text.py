"""From a file's bytes to its text or lines."""

import io
import re
from collections.abc import Iterator

from analysis.errors import InputError
from analysis.tables.archives import opened
from analysis.tables.files import MEGABYTE, MOST_ROWS, File, Source, check_shape
from analysis.tables.guesses import Setting

ENCODING = Setting("encoding", "Encoding")
BYTES_SAMPLED = 4 * MEGABYTE
NOT_ASCII = re.compile(rb"[\x80-\xff]")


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
    return Text(opened(source))


def read_text(source: Source) -> str:
    return open_text(source).stream().read()


def read_lines(source: Source) -> list[str]:
    return list(open_text(source).lines())
