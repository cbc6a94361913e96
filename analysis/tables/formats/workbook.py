"""Rows of an XLSX workbook."""

import datetime
import io
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from analysis.errors import InputError
from analysis.tables.archives import open_zip
from analysis.tables.files import File
from analysis.tables.formats.gridsize import check_workbook
from analysis.tables.guesses import Setting, Topic
from analysis.tables.header import ROWS_SEARCHED, Row, find_header, is_blank

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

SHEET = Setting("sheet", "Sheet")


def workbook_rows(file: File, expect: Collection[str]) -> Iterator[Row]:
    """Return the rows of the chosen sheet, or of the first visible one with the most expected names."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_workbook(file)
    chosen = file.reading.choice(Topic(SHEET.name, file.name))
    names_found: dict[str, int] = {}
    # Sheets are large, so only the one to be read is kept.
    kept, most = None, -1
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            if first := list(islice(_rows(file.name, sheet), ROWS_SEARCHED)):
                found = names_found[about.name] = find_header(first, expect).expected_names
                if about.name == chosen or (not chosen and found > most):
                    kept, most = sheet, found
    except (CalamineError, RuntimeError) as error:
        raise InputError(f"{file.name} cannot be read as an Excel workbook ({error}).") from error
    if names_found:
        best = max(names_found, key=names_found.__getitem__)
        guess = file.settle(SHEET, best, options={name: name for name in names_found})
        if len(names_found) > 1:
            guess.evidence = f"Only this one of its {len(names_found)} sheets is read."
            guess.doubtful = list(names_found.values()).count(names_found[best]) > 1
    return iter(()) if kept is None else _rows(file.name, kept)


def has_frozen_rows(file: File) -> bool:
    """Our own workbooks have, and keep them through a spreadsheet. One saved from a CSV file has none."""
    with open_zip(file) as archive:
        sheets = [name for name in archive.namelist() if "worksheets/" in name]
        return any(b'state="frozen"' in archive.open(name).read(4096) for name in sheets)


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
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else repr(value)
    if isinstance(value, bool):
        return str(value).upper()  # as the spreadsheet shows it, and writes it in CSV
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(getattr(value, "value", value))  # an error cell's value is its code, such as #DIV/0!
