"""CSV and XLSX in which text stays text and numbers stay numbers."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import IO, Any

from analysis.batching import batches
from analysis.errors import InputError
from analysis.tables.formulas import guard

# Without the mark, Excel reads UTF-8 as a Windows code page.
BOM = b"\xef\xbb\xbf"
ROWS_AT_ONCE = 1000
Target = Path | IO[bytes]
Rows = Iterable[Sequence[Any]]

# Semicolons and tabs are quoted too, as some spreadsheets split there.
_needs_quotes = re.compile(r'[",;|\t\r\n]').search


def csv_cell(text: str) -> str:
    text = guard(text)
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


class _Cells(dict[str, str]):
    def __missing__(self, text: str) -> str:
        cell = self[text] = csv_cell(text)
        return cell


def _plain(value: Any) -> str | int | float:
    if value is None:
        return ""
    if type(value).__module__ == "numpy" and value.dtype.kind in "biuf":
        value = value.item()
    if isinstance(value, int):
        return int(value)
    if isinstance(value, Real):
        number = float(value)
        return "" if math.isnan(number) else int(number) if abs(number) < 1e15 and number % 1 == 0 else number
    if type(value).__name__ in ("NAType", "NaTType"):
        return ""
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _other_cell(value: Any) -> str:
    plain = _plain(value)
    return csv_cell(plain) if isinstance(plain, str) else repr(plain)


def csv_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    yield BOM
    for batch in batches(chain([columns], rows), ROWS_AT_ONCE):
        cells = _Cells()
        lines = (
            ",".join(
                [cells[v] if type(v) is str else str(v) if type(v) is int else _other_cell(v) for v in row]
            )
            for row in batch
        )
        yield "".join((line or '""') + "\n" for line in lines).encode()


def write_csv(target: Target, columns: Sequence[str], rows: Rows) -> None:
    with target.open("wb") if isinstance(target, Path) else nullcontext(target) as stream:
        stream.writelines(csv_chunks(columns, rows))


def _parts(frame: Any) -> tuple[list[str], Rows]:
    return [str(column) for column in frame.columns], frame.itertuples(index=False, name=None)


def write_frame(target: Target, frame: Any) -> None:
    write_csv(target, *_parts(frame))


def write_xlsx(target: Target, sheets: Mapping[str, Any]) -> None:
    """Each sheet is a DataFrame or a pair of columns and rows."""
    import xlsxwriter

    with xlsxwriter.Workbook(target, {"constant_memory": True}) as workbook:
        bold, regular = workbook.add_format({"bold": True}), workbook.add_format()
        for name, content in sheets.items():
            columns, rows = content if isinstance(content, tuple) else _parts(content)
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


def _write_cell(sheet: Any, line: int, column: int, value: str | float, regular: Any) -> int:
    """XlsxWriter's status: anything but 0 means that the value was cut or left out."""
    if not isinstance(value, str) and abs(value) < (1e15 if isinstance(value, int) else math.inf):
        return sheet.write_number(line, column, value)
    text = str(value)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup
        return sheet.write_rich_string(line, column, text[:1], regular, text[1:])
    return sheet.write_string(line, column, text) if text else 0
