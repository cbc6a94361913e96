"""From a file in any of the formats to a `Table`."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from analysis.batching import batches
from analysis.errors import InputError
from analysis.tables.delimited import delimited_rows
from analysis.tables.files import File, Source, check_shape, decode
from analysis.tables.header import ROWS_SEARCHED, Row, column_names, find_header, is_blank
from analysis.tables.jsonlines import json_rows
from analysis.tables.table import Table
from analysis.tables.workbook import workbook_rows

ROWS_AT_ONCE = 1000


def read_table(source: Source, expect: Iterable[str] = (), *, repeated_names: bool = False) -> Table:
    """Read CSV, TSV, XLSX or JSON Lines, gzipped or not.

    `expect` lists names that the header may hold. They locate it under any title rows, and a column that
    matches one in all but case or padding takes its spelling. `Table.require` insists on a column.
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
    _fill(table, chain(below, rows), line)
    _settle_nameless_columns(table)
    return table


def _rows(file: File, expect: Collection[str]) -> tuple[Iterator[Row], bool]:
    """Return the rows that are not blank, and whether the first is known to be the header."""
    if file.data.startswith(b"PK\x03\x04"):
        return workbook_rows(file, expect), False
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{file.name} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    text = decode(file)
    if file.suffix in (".jsonl", ".ndjson", ".json") or text.startswith('{"'):
        return json_rows(file.name, text), True
    return delimited_rows(file, text, expect), False


def _fill(table: Table, rows: Iterator[Row], header_line: int) -> None:
    width = len(table.columns)
    for batch in batches(rows, ROWS_AT_ONCE):
        seen: dict[str, str] = {}
        shared = seen.setdefault  # Equal cells share one string, to save memory.
        for line, cells in batch:
            if len(cells) != width:
                raise InputError(
                    f"{table.place(line)}: this row has {len(cells)} cells, but the header on line "
                    f"{header_line} has {width}. Look for a missing cell, or a separator in unquoted text."
                )
            table.rows.append(tuple(map(shared, cells, cells)))
            table.lines.append(line)
        check_shape(table.name, len(table.rows), width)


def _settle_nameless_columns(table: Table) -> None:
    """Drop the empty ones and number the others."""
    if all(table.columns):
        return
    kept = [i for i, name in enumerate(table.columns) if name or not is_blank([row[i] for row in table.rows])]
    if len(kept) < len(table.columns):
        for number, row in enumerate(table.rows):
            table.rows[number] = tuple(map(row.__getitem__, kept))
    table.columns = [table.columns[i] or f"column {i + 1}" for i in kept]
