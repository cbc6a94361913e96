"""Rows of an XLSX workbook."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from analysis.errors import InputError
from analysis.tables.files import MOST_UNPACKED_BYTES, File, check_shape, check_size
from analysis.tables.guesses import Setting
from analysis.tables.header import ROWS_SEARCHED, Row, find_header, is_blank

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SHEET = Setting("sheet", "Sheet")
LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')


def workbook_rows(file: File, expect: Collection[str]) -> Iterator[Row]:
    """Return the rows of the visible sheet whose header holds the most expected names, or of the first."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    best, most = None, -1
    try:
        _check_limits(file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                first = list(islice(_rows(file.name, sheet), ROWS_SEARCHED))
                found = find_header(first, expect).expected_names if first else -1
                if found > most:
                    best, most = sheet, found
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{file.name} cannot be read as an Excel workbook ({error}).") from error
    return iter(()) if best is None else _rows(file.name, best)


def _check_limits(file: File) -> None:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        parts = archive.infolist()
        check_size(f"{file.name}, unpacked,", sum(part.file_size for part in parts), MOST_UNPACKED_BYTES)
        # The library holds a sheet as a full grid, so one stray cell far away would take all memory.
        for part in parts:
            if "worksheets/" not in part.filename:
                continue
            if last_cell := LAST_CELL.search(archive.open(part).read(4096)):
                letters, row = last_cell.groups()
                check_shape(file.name, int(row), _column_number(letters))


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(name: str, sheet: "CalamineSheet") -> Iterator[Row]:
    if sheet.start is None:
        return
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, values in enumerate(rows, 1):
        cells = [value if type(value) is str else _text(value) for value in values]
        if "\0" in "".join(cells):
            raise InputError(f"{name}, line {line}: there is a NUL character, which no text may hold.")
        if not is_blank(cells):
            yield line, cells


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(getattr(value, "value", value))  # an error cell's value is its code, such as #DIV/0!
