"""From a file's bytes to its text or lines."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from analysis.errors import InputError
from analysis.tables.archives import opened
from analysis.tables.files import MEGABYTE, MOST_ROWS, File, Source, check_shape
from analysis.tables.guesses import Guess, Setting, Topic

# By Python's name for each. The guess is one of these, and a command may name any other.
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Windows-1252, Western European",
    "cp1250": "Windows-1250, Central European",
    "cp1251": "Windows-1251, Cyrillic",
    "cp1253": "Windows-1253, Greek",
    "cp1254": "Windows-1254, Turkish",
    "cp1255": "Windows-1255, Hebrew",
    "cp1256": "Windows-1256, Arabic",
    "cp1257": "Windows-1257, Baltic",
    "cp1258": "Windows-1258, Vietnamese",
    "cp874": "Windows-874, Thai",
    "cp932": "Shift JIS, Japanese",
    "euc_jis_2004": "EUC-JP, Japanese",
    "gb18030": "GB 18030, Simplified Chinese",
    "big5hkscs": "Big5, Traditional Chinese",
    "cp949": "Windows-949, Korean",
    "iso8859-2": "ISO 8859-2, Central European",
    "koi8-r": "KOI8-R, Cyrillic",
    "mac-roman": "Mac Roman, Western European",
    "ascii": "ASCII",
    "utf-8-sig": "UTF-8 with a byte order mark",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, little-endian",
    "utf-16-be": "UTF-16, big-endian",
    "utf-32": "UTF-32",
}
ENCODING = Setting("encoding", "Encoding", ENCODINGS)
BYTES_SAMPLED = 4 * MEGABYTE
NOT_ASCII = re.compile(rb"[\x80-\xff]")
WORD_NOT_IN_ASCII = re.compile(r"[A-Za-z]{0,15}[^\x00-\x7f][A-Za-z\x80-\U0010ffff]{0,15}")
WORDS_SHOWN = 5


class Text:
    """A file's text, in whichever encoding it was saved. It is decoded a piece at a time, to save memory."""

    def __init__(self, file: File) -> None:
        self.file = file
        guess = _settle_encoding(file)
        self.encoding = guess.value
        self.line_feeds = 0
        words: dict[str, None] = {}
        try:
            for piece in self.pieces():
                if (position := piece.find("\0")) >= 0:
                    line = self.line_feeds + piece.count("\n", 0, position) + 1
                    raise InputError(
                        f"{file.name}, line {line}: there is a NUL character, which no text may hold."
                    )
                self.line_feeds += piece.count("\n")
                if len(words) < WORDS_SHOWN and not piece.isascii():
                    words |= dict.fromkeys(word[0] for word in islice(WORD_NOT_IN_ASCII.finditer(piece), 50))
        except UnicodeError as error:
            guess.doubtful = True
            raise InputError(
                f"{file.name} cannot be read as {guess.options[guess.value]}. Save it as UTF-8, "
                "or choose another encoding."
            ) from error
        if words:
            guess.evidence = f"Check these words: {', '.join(islice(words, WORDS_SHOWN))}."
            # Text in another encoding is hardly ever valid as Unicode, but fits most code pages.
            guess.doubtful = not self.encoding.startswith("utf")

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


def _settle_encoding(file: File) -> Guess:
    options = dict(ENCODINGS)
    chosen = file.reading.choice(Topic(ENCODING.name, file.name))
    with suppress(LookupError, ValueError):
        "a".encode(chosen)
        options.setdefault(chosen, chosen)
    guessed = _likely_encoding(file)
    if guessed is None and not chosen:
        raise InputError(f"{file.name} is not a text file, or holds control characters. Save it as UTF-8.")
    return file.settle(ENCODING, guessed or "", options=options)


def _likely_encoding(file: File) -> str | None:
    import chardet

    sample = file.data[:BYTES_SAMPLED]
    # Its one accented letter may come at the end.
    if sample.isascii() and (accented := NOT_ASCII.search(file.data)):
        start = accented.start() // 4 * 4  # UTF-16 and UTF-32 are cut between characters
        sample += file.data[start : start + BYTES_SAMPLED]
    # A terminal's colour codes would count as signs of a binary file.
    sample = sample.replace(b"\x1b[", b" [")
    found = chardet.detect(
        sample, max_bytes=len(sample) or 1, include_encodings=ENCODINGS, compat_names=False
    )
    return found["encoding"]


def decode(file: File) -> str:
    return Text(file).stream().read()


def open_text(source: Source) -> Text:
    return Text(opened(source))


def read_text(source: Source) -> str:
    return open_text(source).stream().read()


def read_lines(source: Source) -> list[str]:
    return list(open_text(source).lines())
