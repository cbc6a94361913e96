"""CSV and its relatives: working out the separator and the quoting, then reading rows with their lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from analysis.errors import InputError
from analysis.tables.files import MEGABYTE, MOST_ROWS, File, check_shape
from analysis.tables.formulas import may_be_guarded, unguard
from analysis.tables.header import ROWS_SEARCHED, Row, find_header, is_blank

QUOTED_TSV = re.compile(r'(?:(?:"(?:[^"]++|"")*+"|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')
csv.field_size_limit(16 * MEGABYTE)


def delimited_rows(file: File, text: str, expect: Collection[str]) -> Iterator[Row]:
    sample = text[:MEGABYTE]
    declared = re.match(r"(?i)sep=(.)[\r\n]", sample)
    separators = declared[1] if declared else "\t,;| " if file.suffix in (".tsv", ".tab") else ",\t;| "
    separator = max(separators, key=lambda candidate: _fit(sample, candidate, expect))
    dialect: dict[str, Any] = {"delimiter": separator, "strict": True}
    if separator == "\t" and '"' in text and not _quotes_fields(text):
        dialect["quoting"] = csv.QUOTE_NONE
    if separator == " " or _pads_separators(sample, separator, expect):
        dialect["skipinitialspace"] = True
    _refuse_far_too_many(file.name, text, dialect)
    rows = islice(_rows(file.name, text, dialect), 1 if declared else 0, None)
    if may_be_guarded(text):
        return ((line, _unguarded(cells)) for line, cells in rows)
    return rows


def _unguarded(cells: Any) -> Any:
    return list(map(unguard, cells)) if "'" in "".join(cells) else cells


def _reader(text: str, dialect: dict[str, Any]) -> Any:
    # A StringIO would hold four bytes for every character.
    return csv.reader(io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""), **dialect)


def _refuse_far_too_many(name: str, text: str, dialect: dict[str, Any]) -> None:
    """Counting rows is several times quicker than keeping them until the limit is met."""
    most = MOST_ROWS + ROWS_SEARCHED + 1  # with any title, the header and a line that names the separator
    if text.count("\n") > most:
        filled = filter(str.strip, map("".join, _reader(text, dialect)))
        with suppress(csv.Error):  # Reading the rows will say where.
            if any(islice(filled, most, None)):
                check_shape(name, most, 1)


def _rows(name: str, text: str, dialect: dict[str, Any]) -> Iterator[Row]:
    reader, line = _reader(text, dialect), 1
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
    dialect = {"delimiter": separator, "skipinitialspace": separator == " "}
    with suppress(InputError):
        rows.extend(islice(_rows("", sample, dialect), ROWS_SEARCHED))
    return rows


def _fit(sample: str, separator: str, expect: Collection[str]) -> tuple[int, float, int]:
    """The right separator reveals the expected names, then gives rows of one width, then splits the most."""
    if not (rows := _first_rows(sample, separator)):
        return -1, 0, 0
    index, found = find_header(rows, expect)
    width = len(rows[index][1])
    if separator == " ":
        widths = Counter(len(cells) for _, cells in rows)
        return (found if found > 1 and 2 * widths[width] > len(rows) else -1, -1, 0)
    regular = sum(len(cells) == width for _, cells in rows) / len(rows)
    if width == 1:
        # A lone column is better than a header found among values that happen to hold a separator.
        return (found, 0.5 * regular, 1) if separator == "," else (found, 0, 0)
    return found, regular, width


def _pads_separators(sample: str, separator: str, expect: Collection[str]) -> bool:
    if not (rows := _first_rows(sample, separator)):
        return False
    header = rows[find_header(rows, expect)[0]][1]
    return len(header) > 1 and all(name.startswith(" ") for name in header[1:])


def _quotes_fields(text: str) -> bool:
    """Much MT data is tab-separated with no quoting, so that a quotation mark there is part of the text."""
    lines = [line for line in text.split("\n") if line.strip()]
    regular = len({line.count("\t") for line in lines}) == 1 and "\t" in lines[0]
    if regular and any(line.count('"') % 2 for line in lines):
        return False
    return bool(QUOTED_TSV.fullmatch(text))
