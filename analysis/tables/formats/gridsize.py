"""Refusing a workbook that is small as a file but huge once it is opened.

The library holds a sheet as a full grid, with a copy of its text in each cell. So one stray cell far away, or
one long text that many cells share, would take all memory.
"""

import re
from collections.abc import Iterator, Sequence

from analysis.errors import InputError
from analysis.tables.archives import open_zip, unzip
from analysis.tables.files import MEGABYTE, MOST_UNPACKED_BYTES, File, check_shape, check_size

# A cell that is not empty: its column, its row, and its place among the shared texts if it has one.
XLSX_CELL = re.compile(
    rb'r="([A-Z]{1,9})(\d{1,18})"(?:[^<>]*t="s"[^<>]*><(?:\w+:)?v>(\d{1,18})|[^<>]*+(?<!/)>)'
)
XLSX_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
ODS_REPEATS = re.compile(rb'-repeated="(\d{1,18})"')


def check_workbook(file: File) -> None:
    with open_zip(file) as archive:
        parts = {part.filename: part for part in archive.infolist()}
        _check_unpacked(file, sum(part.file_size for part in parts.values()))
        if "xl/workbook.xml" not in parts and "content.xml" not in parts:
            raise InputError(f"{file.name} cannot be read as an Excel workbook. Save it as .xlsx or CSV.")
        shared = next((part for name, part in parts.items() if name.lower().endswith("strings.xml")), None)
        text_sizes = list(map(len, XLSX_TEXT_END.split(unzip(file, archive, shared)))) if shared else []
        for name, part in parts.items():
            # Unpacking every part also finds any that understates its size.
            xml = b"" if part is shared else unzip(file, archive, part)
            if name == "content.xml":
                _check_ods(file, xml)
            elif b"sheetData" in xml:
                _check_xlsx_sheet(file, xml, text_sizes)


def _check_unpacked(file: File, size: int) -> None:
    check_size(f"{file.name}, unpacked,", size, MOST_UNPACKED_BYTES)


def _check_xlsx_sheet(file: File, xml: bytes, text_sizes: Sequence[int]) -> None:
    height = width = size = 0
    for cells in _xlsx_cells(xml):
        letters, rows, texts = zip(*cells, strict=True)
        height = max(height, *map(int, set(rows)))
        width = max(width, *map(_column_number, set(letters)))
        size += sum(text_sizes[at] for at in map(int, filter(None, texts)) if at < len(text_sizes))
        check_shape(file.name, height, width)
        _check_unpacked(file, size)


def _xlsx_cells(xml: bytes) -> Iterator[list[tuple[bytes, bytes, bytes]]]:
    start = 0
    while start < len(xml):
        next_cell = xml.find(b' r="', start + MEGABYTE)
        end = len(xml) if next_cell < 0 else next_cell
        if cells := XLSX_CELL.findall(xml, start, end):
            yield cells
        start = end


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_ods(file: File, xml: bytes) -> None:
    """In OpenDocument, any row or cell may stand for a number of equal ones."""
    row = column = width = size = 0
    rows_alike = 1
    for tag in ODS_TAG.finditer(xml):
        kind, attributes = tag.groups()
        stated = ODS_REPEATS.search(attributes)
        repeats = int(stated[1]) if stated else 1
        if kind == b"table":
            row = width = 0
        elif kind == b"table-row":
            row, column, rows_alike = row + repeats, 0, repeats
        else:
            column += repeats
            if b"office:" in attributes:  # It has a value.
                width = max(width, column)
                size += (xml.find(b"table-cell", tag.end()) - tag.start()) * repeats * rows_alike
                check_shape(file.name, row, width)
                _check_unpacked(file, size)
