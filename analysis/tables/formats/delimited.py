"""CSV and its relatives: working out the separator and the quoting, then reading rows with their lines."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from analysis.errors import InputError, remedy
from analysis.tables.files import MEGABYTE, MOST_ROWS, File, check_shape
from analysis.tables.formats.quoting import settle_quoting
from analysis.tables.guesses import Setting
from analysis.tables.header import ROWS_SEARCHED, Row, find_header, is_blank
from analysis.tables.text import Text

if TYPE_CHECKING:
    from _csv import Reader

SEPARATOR = Setting(
    "separator",
    "Separator",
    {
        "comma": "a comma",
        "tab": "a tab",
        "semicolon": "a semicolon",
        "bar": "a vertical bar",
        "space": "spaces",
        "none": "none, so there is one column",
    },
)
# No text holds a NUL, so that splits nothing.
CHARACTERS = {"comma": ",", "tab": "\t", "semicolon": ";", "bar": "|", "space": " ", "none": "\0"}
csv.field_size_limit(16 * MEGABYTE)


class Dialect(NamedTuple):
    separator: str
    # Whether spaces after a separator are left out of the cell.
    padded: bool
    quoted: bool = True
    strict: bool = True


class DialectFit(NamedTuple):
    """How well a separator suits a file. Fits are compared field by field, and the greatest is best."""

    expected_names: int
    regularity: float
    columns: int


def delimited_rows(text: Text, expect: Collection[str]) -> Iterator[Row]:
    file, sample = text.file, text.stream().read(MEGABYTE)
    declared = re.match(r'(?i)sep=([^"\r\n])[\r\n]', sample)
    separator = _settle_separator(file, sample, declared[1] if declared else "", expect)
    dialect = Dialect(
        separator,
        padded=separator == " " or _pads_separators(sample, separator, expect),
        quoted=settle_quoting(text, separator),
    )
    _refuse_far_too_many(file.name, text, dialect)
    return islice(_rows(file.name, text.stream(), dialect), 1 if declared else 0, None)


def _settle_separator(file: File, sample: str, declared: str, expect: Collection[str]) -> str:
    usual = "\t" if file.suffix in (".tsv", ".tab") else ","
    # Of two that fit equally well, the earlier is taken.
    candidates = dict.fromkeys(f"{usual},\t;| ")
    best = declared or max(candidates, key=lambda each: _fit(sample, each, expect, is_usual=each == usual))
    name = next((name for name, character in CHARACTERS.items() if character == best), best)
    options = {**SEPARATOR.options, name: SEPARATOR.options.get(name, name)}
    return CHARACTERS.get(file.settle(SEPARATOR, name, options=options).value, best)


def _reader(lines: Iterable[str], dialect: Dialect) -> "Reader":
    return csv.reader(
        lines,
        delimiter=dialect.separator,
        skipinitialspace=dialect.padded,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        strict=dialect.strict,
    )


def _refuse_far_too_many(name: str, text: Text, dialect: Dialect) -> None:
    """Counting rows is several times quicker than keeping them until the limit is met."""
    most = MOST_ROWS + ROWS_SEARCHED + 1  # with any title, the header and a line that names the separator
    if text.line_feeds > most:
        filled = filter(str.strip, map("".join, _reader(text.stream(), dialect)))
        with suppress(csv.Error):  # Reading the rows will say where.
            if any(islice(filled, most, None)):
                check_shape(name, most, 1)


def _rows(name: str, lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    reader, line = _reader(lines, dialect), 1
    try:
        for cells in reader:
            if not is_blank(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{name}, line {line}: a cell is over the limit of {csv.field_size_limit():,} characters, "
                "or a quotation mark is unclosed."
            ) from error
        advice = remedy(
            page="If the marks are part of the text, choose that below.",
            command="If the marks are part of the text, use --quoting text.",
        )
        raise InputError(
            f"{name}, line {line}: a quotation mark is unclosed or out of place ({error}). "
            f'Inside a quoted cell, write " as "". {advice}'
        ) from error


def _first_rows(sample: str, separator: str) -> list[Row]:
    rows: list[Row] = []
    dialect = Dialect(separator, padded=separator == " ", strict=False)
    with suppress(InputError):
        rows.extend(islice(_rows("", io.StringIO(sample, newline=""), dialect), ROWS_SEARCHED))
    return rows


def _fit(sample: str, separator: str, expect: Collection[str], *, is_usual: bool) -> DialectFit:
    """The right separator reveals the expected names, then gives rows of one width, then splits the most."""
    rows = _first_rows(sample, separator)
    if not rows:
        return DialectFit(-1, 0, 0)
    header = find_header(rows, expect)
    width = len(rows[header.position][1])
    regularity = sum(len(cells) == width for _, cells in rows) / len(rows)
    if separator == " ":
        # Any sentence has spaces, so they win only by revealing more names than the other separators.
        convincing = header.expected_names > 1 and regularity > 0.5
        return DialectFit(header.expected_names if convincing else -1, -1, 0)
    if width > 1:
        return DialectFit(header.expected_names, regularity, width)
    if is_usual:
        # A lone column is better than a header found among values that happen to hold a separator.
        return DialectFit(header.expected_names, 0.5 * regularity, 1)
    return DialectFit(header.expected_names, 0, 0)


def _pads_separators(sample: str, separator: str, expect: Collection[str]) -> bool:
    if not (rows := _first_rows(sample, separator)):
        return False
    _, header = rows[find_header(rows, expect).position]
    return len(header) > 1 and all(name.startswith(" ") for name in header[1:])
