"""XLSX in which text stays text and numbers stay numbers.

A workbook is a zip of XML parts (ECMA-376). Writing a row's XML at once is several times quicker than
the libraries that take a call for each cell, and memory stays flat.
"""

import math
import re
import shutil
import string
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from html import escape
from itertools import chain, islice, product
from pathlib import Path
from typing import IO, TYPE_CHECKING

from analysis.errors import InputError
from analysis.tables.writing.cells import EXACT_BELOW, Cells, Rows, columns_and_rows

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_576, 16_384, 32_767

XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org"
SPREADSHEET = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONSHIPS = f"{SCHEMAS}/officeDocument/2006/relationships"
# Style 0 is regular and style 1 is bold. Excel expects these two fills in every workbook.
STYLES = f"""{XML}<styleSheet xmlns="{SPREADSHEET}">
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""
BOLD = ' s="1"'
FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    '<selection pane="bottomLeft"/></sheetView></sheetViews>'
)

# A character that XML cannot hold is written as _xHHHH_, and so is an underscore that would begin one.
NOT_IN_XML = r"\x00-\x08\x0b-\x1f\ufffe\uffff"
NEEDS_CODE = re.compile(rf"[{NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{NOT_IN_XML}])")
_needs_escaping = re.compile(rf"[{NOT_IN_XML}_&<>]").search


class _DoesNotFit(Exception):
    pass


def write_xlsx(
    target: Path | IO[bytes], sheets: Mapping[str, "pd.DataFrame | tuple[Sequence[str], Rows]"]
) -> None:
    """Each sheet is a DataFrame or a pair of columns and rows."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part, xml in _fixed_parts(list(sheets)).items():
            archive.writestr(part, xml)
        for number, (name, content) in enumerate(sheets.items(), 1):
            columns, rows = content if isinstance(content, tuple) else columns_and_rows(content)
            # A sheet states its size before its rows, so they wait in a file.
            with tempfile.TemporaryFile() as body:
                last_cell = _write_rows(body, name, columns, rows)
                _add_sheet(archive, f"xl/{_sheet_part(number)}", body, last_cell)


def _add_sheet(archive: zipfile.ZipFile, part: str, body: IO[bytes], last_cell: str) -> None:
    start = f'{XML}<worksheet xmlns="{SPREADSHEET}"><dimension ref="A1:{last_cell}"/>{FROZEN_HEADER}'
    # Older spreadsheets cannot open Zip64, so only a sheet that comes near the 2 GB limit gets it.
    with archive.open(part, "w", force_zip64=body.tell() > 2_000_000_000) as sheet:
        sheet.write(f"{start}<sheetData>".encode())
        body.seek(0)
        shutil.copyfileobj(body, sheet)
        sheet.write(b"</sheetData></worksheet>")


def _write_rows(file: IO[bytes], sheet: str, columns: Sequence[str], rows: Rows) -> str:
    """Write the XML of the header and the rows, and return the name of the last cell."""
    letters = _column_letters(max(len(columns), 1))
    starts = [f'<c r="{letter}' for letter in letters]
    cells = Cells(_text_cell, _number_cell)
    for line, row in enumerate(chain([columns], rows), 1):
        try:
            if line > MOST_ROWS or len(row) > MOST_COLUMNS:
                raise _DoesNotFit
            ends = cells.of(row)
        except _DoesNotFit:
            raise InputError(
                f"Row {line:,} of “{sheet}” does not fit in Excel, which holds {MOST_ROWS:,} rows, "
                f"{MOST_COLUMNS:,} columns and {LONGEST_TEXT:,} characters a cell. Use CSV instead."
            ) from None
        middle = f'{line}"{BOLD}' if line == 1 else f'{line}"'
        filled = [f"{starts[index]}{middle}{end}" for index, end in enumerate(ends) if end]
        file.write(f'<row r="{line}">{"".join(filled)}</row>'.encode())
    return f"{letters[-1]}{line}"


def _column_letters(count: int) -> list[str]:
    """Return A to Z, then AA, AB and so on."""
    names = chain.from_iterable(product(string.ascii_uppercase, repeat=length) for length in (1, 2, 3))
    return ["".join(name) for name in islice(names, count)]


def _text_cell(text: str) -> str:
    """Return the part of a cell's XML that follows its name, or nothing for an empty cell."""
    if not text:
        return ""
    # Excel counts a character outside the Basic Multilingual Plane, such as an emoji, as two.
    if 2 * len(text) > LONGEST_TEXT and len(text.encode("utf-16-le")) > 2 * LONGEST_TEXT:
        raise _DoesNotFit
    if _needs_escaping(text):
        text = NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f' t="inlineStr"><is><t{space}>{text}</t></is></c>'


def _number_cell(number: float) -> str:
    limit = EXACT_BELOW if isinstance(number, int) else math.inf
    if abs(number) < limit:
        return f"><v>{number:.16G}</v></c>"
    return _text_cell(str(number))


def _sheet_part(number: int) -> str:
    return f"worksheets/sheet{number}.xml"


def _fixed_parts(names: list[str]) -> dict[str, str]:
    """Return the XML of every part but the sheets, by its place in the zip."""
    # A sheet's place in this list is the number by which the workbook refers to it.
    parts = [("worksheet", _sheet_part(number)) for number in range(1, len(names) + 1)]
    parts.append(("styles", "styles.xml"))
    sheets = "".join(
        f'<sheet name="{escape(name)}" sheetId="{number}" r:id="rId{number}"/>'
        for number, name in enumerate(names, 1)
    )
    return {
        "[Content_Types].xml": _content_types([("sheet.main", "workbook.xml"), *parts]),
        "_rels/.rels": _relationships([("officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": _relationships(parts),
        "xl/workbook.xml": (
            f'{XML}<workbook xmlns="{SPREADSHEET}" xmlns:r="{RELATIONSHIPS}">'
            f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>"
        ),
        "xl/styles.xml": STYLES,
    }


def _content_types(parts: list[tuple[str, str]]) -> str:
    family = "application/vnd.openxmlformats"
    entries = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{family}-officedocument.spreadsheetml.{kind}+xml"/>'
        for kind, part in parts
    )
    return (
        f'{XML}<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{family}-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{entries}</Types>'
    )


def _relationships(parts: list[tuple[str, str]]) -> str:
    entries = "".join(
        f'<Relationship Id="rId{number}" Type="{RELATIONSHIPS}/{kind}" Target="{part}"/>'
        for number, (kind, part) in enumerate(parts, 1)
    )
    return f'{XML}<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{entries}</Relationships>'
