"""From a file in any of the formats to a `Table`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

from analysis.errors import InputError
from analysis.tables.delimited import delimited_rows
from analysis.tables.files import File, Source, Text, check_shape
from analysis.tables.header import ROWS_SEARCHED, Row, column_names, find_header
from analysis.tables.jsonlines import json_rows
from analysis.tables.spool import Spool
from analysis.tables.table import Cells, Table, sharing_cells
from analysis.tables.workbook import workbook_rows


def read_table(
    source: Source, expect: Iterable[str] = (), *, repeated_names: bool = False, spooled: bool = False
) -> Table:
    """Read CSV, TSV, XLSX or JSON Lines, gzipped or not.

    `expect` lists names that the header may hold. They locate it under any title rows, and a column that
    matches one in all but case or padding takes its spelling. `Table.require` insists on a column.
    With `spooled` the rows wait on disk, and each call of `Table.column` reads them all.
    """
    file = File.of(source).unpacked()
    expected = dict.fromkeys(expect)
    rows, header_first = _rows(file, expected)
    first = list(islice(rows, ROWS_SEARCHED))
    if not first:
        raise InputError(f"{file.name} is empty.")
    index = 0 if header_first else find_header(first, expected).position
    (line, header), below = first[index], first[index + 1 :]
    if below and all(len(cells) == len(header) + 1 and not cells[-1].strip() for _, cells in below):
        header = [*header, ""]  # every row but the header ends in a separator
    columns = column_names(header, expected, f"{file.name}, line {line}", repeated_names)
    table = Table(file.name, columns, [], [])
    table.rows = _kept(_checked(table, chain(below, rows), line), spooled)
    _settle_nameless_columns(table, spooled)
    return table


def _rows(file: File, expect: Collection[str]) -> tuple[Iterator[Row], bool]:
    """Return the rows that are not blank, and whether the first is known to be the header."""
    if file.data.startswith(b"PK\x03\x04"):
        return workbook_rows(file, expect), False
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{file.name} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    text = Text(file)
    if file.suffix in (".jsonl", ".ndjson", ".json") or text.stream().read(2) == '{"':
        return json_rows(text), True
    return delimited_rows(text, expect), False


def _checked(table: Table, rows: Iterator[Row], header_line: int) -> Iterator[Sequence[str]]:
    """Yield each row's cells, and note its line in the table."""
    width = len(table.columns)
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"{table.place(line)}: this row has {len(cells)} cells, but the header on line "
                f"{header_line} has {width}. Look for a missing cell, or a separator in unquoted text."
            )
        table.lines.append(line)
        check_shape(table.name, len(table.lines), width)
        yield cells


def _kept(rows: Iterable[Sequence[str]], spooled: bool) -> Sequence[Cells]:
    return Spool(Cells, map(tuple, rows)) if spooled else sharing_cells(rows)


def _settle_nameless_columns(table: Table, spooled: bool) -> None:
    """Drop the empty ones and number the others."""
    empty = {index for index, name in enumerate(table.columns) if not name}
    if not empty:
        return
    for row in table.rows:
        empty -= {index for index in empty if row[index].strip()}
    kept = [index for index in range(len(table.columns)) if index not in empty]
    if empty:
        table.rows = _kept(([row[index] for index in kept] for row in table.rows), spooled)
    table.columns = [table.columns[index] or f"column {index + 1}" for index in kept]
