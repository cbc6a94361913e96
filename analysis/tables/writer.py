"""CSV and XLSX in which text stays text and numbers stay numbers."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from numbers import Integral, Real
from operator import itemgetter
from pathlib import Path
from typing import IO, TYPE_CHECKING

from analysis.errors import InputError
from analysis.tables.formulas import guard

if TYPE_CHECKING:
    import pandas as pd
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

# Without the mark, Excel reads UTF-8 as a Windows code page.
BOM = b"\xef\xbb\xbf"
ROWS_AT_ONCE = 1000
# Spreadsheets keep fifteen digits of a number.
EXACT_BELOW = 1e15
Target = Path | IO[bytes]
Rows = Iterable[Sequence[object]]

# Semicolons and tabs are quoted too, as some spreadsheets split there.
_needs_quotes = re.compile(r'[",;|\t\r\n]').search


def csv_cell(text: str) -> str:
    text = guard(text)
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


class _Cells(dict[object, str]):
    """Remembers each value's CSV form, since most values repeat."""

    def __missing__(self, value: object) -> str:
        if type(value) is str:
            cell = self[value] = csv_cell(value)
            return cell
        cell = _cell(value)
        # Equal numbers share an entry, but a very large float is not written as the equal integer is.
        if isinstance(value, int | float) and abs(value) < EXACT_BELOW:
            self[value] = cell
        return cell


def _cell(value: object) -> str:
    plain = _plain(value)
    return csv_cell(plain) if isinstance(plain, str) else repr(plain)


def _plain(value: object) -> str | int | float:
    """Return a value as text or a built-in number. A missing value is empty, and True is 1."""
    if value is None:
        return ""
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return _plain_float(float(value))
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return _plain_float(float(value))
    # The types of NumPy and pandas are known by name, so that neither has to be loaded.
    type_name = type(value).__name__
    if type_name in ("bool", "bool_"):
        return 1 if value else 0
    if type_name in ("NAType", "NaTType"):
        return ""
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _plain_float(number: float) -> str | int | float:
    if math.isnan(number):
        return ""
    if abs(number) < EXACT_BELOW and number % 1 == 0:
        return int(number)
    return number


def csv_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Yield a CSV file in pieces."""
    yield BOM
    remaining = chain([columns], rows)
    while lines := _lines(islice(remaining, ROWS_AT_ONCE)):
        yield ("\n".join(lines) + "\n").encode()


def _lines(rows: Rows) -> list[str]:
    cells = _Cells({None: ""})
    lines = []
    for row in rows:
        try:
            # This looks up a whole row's cells in one call.
            texts = itemgetter(*row)(cells) if len(row) > 1 else map(_cell, row)
        except TypeError:  # A value such as a list cannot be looked up.
            texts = map(_cell, row)
        # A reader would skip an empty line.
        lines.append(",".join(texts) or '""')
    return lines


def write_csv(target: Target, columns: Sequence[str], rows: Rows) -> None:
    with target.open("wb") if isinstance(target, Path) else nullcontext(target) as stream:
        stream.writelines(csv_chunks(columns, rows))


def _columns_and_rows(frame: "pd.DataFrame") -> tuple[list[str], Rows]:
    return [str(column) for column in frame.columns], frame.itertuples(index=False, name=None)


def write_frame(target: Target, frame: "pd.DataFrame") -> None:
    write_csv(target, *_columns_and_rows(frame))


def write_xlsx(target: Target, sheets: Mapping[str, "pd.DataFrame | tuple[Sequence[str], Rows]"]) -> None:
    """Each sheet is a DataFrame or a pair of columns and rows."""
    import xlsxwriter

    with xlsxwriter.Workbook(target, {"constant_memory": True}) as workbook:
        bold, regular = workbook.add_format({"bold": True}), workbook.add_format()
        for name, content in sheets.items():
            columns, rows = content if isinstance(content, tuple) else _columns_and_rows(content)
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, bold)
            for line, row in enumerate(chain([columns], rows)):
                for column, value in enumerate(row):
                    if _write_cell(sheet, line, column, _plain(value), regular):
                        raise InputError(
                            f"Row {line + 1} of “{name}” does not fit in Excel, which holds 1,048,576 "
                            "rows, 16,384 columns and 32,767 characters a cell. Use CSV instead."
                        )


def _write_cell(sheet: "Worksheet", line: int, column: int, value: str | float, regular: "Format") -> int:
    """Return XlsxWriter's status: anything but 0 means that the value was cut or left out."""
    limit = EXACT_BELOW if isinstance(value, int) else math.inf
    if not isinstance(value, str) and abs(value) < limit:
        return sheet.write_number(line, column, value)
    text = str(value)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup
        return sheet.write_rich_string(line, column, text[:1], regular, text[1:])
    return sheet.write_string(line, column, text) if text else 0
