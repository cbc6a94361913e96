"""CSV and its relatives: working out the separator and the quoting, then reading rows with their lines."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from analysis.errors import InputError
from analysis.tables.files import MEGABYTE, MOST_ROWS, check_shape
from analysis.tables.formulas import may_be_guarded, unguard
from analysis.tables.guesses import Setting
from analysis.tables.header import ROWS_SEARCHED, Row, find_header, is_blank
from analysis.tables.text import Text

if TYPE_CHECKING:
    from _csv import Reader

SEPARATOR = Setting("separator", "Separator")
QUOTING = Setting("quoting", "Quotation marks")
QUOTED_TSV = re.compile(r'(?:(?:"(?:[^"]++|"")*+"|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')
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
    declared = re.match(r"(?i)sep=(.)[\r\n]", sample)
    # Of two that fit equally well, the earlier is taken.
    if declared:
        separators = declared[1]
    elif file.suffix in (".tsv", ".tab"):
        separators = "\t,;| "
    else:
        separators = ",\t;| "
    separator = max(separators, key=lambda candidate: _fit(sample, candidate, expect))
    dialect = Dialect(
        separator,
        padded=separator == " " or _pads_separators(sample, separator, expect),
        quoted=separator != "\t" or _quotes_fields(text),
    )
    _refuse_far_too_many(file.name, text, dialect)
    rows = islice(_rows(file.name, text.stream(), dialect), 1 if declared else 0, None)
    # The sign that follows an apostrophe and a line end may be in the next piece.
    if any(may_be_guarded(f"{piece}=") for piece in text.pieces()):
        return ((line, _unguarded(cells)) for line, cells in rows)
    return rows


def _unguarded(cells: Sequence[str]) -> Sequence[str]:
    return list(map(unguard, cells)) if "'" in "".join(cells) else cells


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
        raise InputError(
            f"{name}, line {line}: a quotation mark is unclosed or out of place ({error}). "
            'Inside a quoted cell, write " as "".'
        ) from error


def _first_rows(sample: str, separator: str) -> list[Row]:
    rows: list[Row] = []
    dialect = Dialect(separator, padded=separator == " ", strict=False)
    with suppress(InputError):
        rows.extend(islice(_rows("", io.StringIO(sample, newline=""), dialect), ROWS_SEARCHED))
    return rows


def _fit(sample: str, separator: str, expect: Collection[str]) -> DialectFit:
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
    if separator == ",":
        # A lone column is better than a header found among values that happen to hold a separator.
        return DialectFit(header.expected_names, 0.5 * regularity, 1)
    return DialectFit(header.expected_names, 0, 0)


def _pads_separators(sample: str, separator: str, expect: Collection[str]) -> bool:
    if not (rows := _first_rows(sample, separator)):
        return False
    _, header = rows[find_header(rows, expect).position]
    return len(header) > 1 and all(name.startswith(" ") for name in header[1:])


def _quotes_fields(text: Text) -> bool:
    """Whether a tab-separated text quotes its cells. In much MT data, quotation marks are just text."""
    tabs = {line.count("\t") for line in text.stream() if line.strip()}
    regular = len(tabs) == 1 and 0 not in tabs
    if regular and any(line.count('"') % 2 for line in text.stream()):
        return False
    rows = ""
    for piece in text.pieces():
        rows += piece
        ends_inside_a_cell = rows.count('"') % 2
        if not ends_inside_a_cell:
            if not QUOTED_TSV.fullmatch(rows):
                return False
            rows = ""
    return not rows
