"""From a file in any of the formats to a `Table`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

from analysis.errors import InputError
from analysis.tables.archives import MEMBER, is_zip, opened
from analysis.tables.files import File, Source, check_shape
from analysis.tables.formats.delimited import SEPARATOR, delimited_rows
from analysis.tables.formats.quoting import QUOTING
from analysis.tables.formats.records import is_json, json_rows
from analysis.tables.formats.workbook import SHEET, has_frozen_rows, workbook_rows
from analysis.tables.formulas import APOSTROPHES, has_guards, may_be_guarded, unguard
from analysis.tables.guesses import Sample, Setting
from analysis.tables.header import ROWS_SEARCHED, Row, column_names, find_header
from analysis.tables.numbers import DECIMAL_MARK
from analysis.tables.spool import Spool
from analysis.tables.table import Cells, Table, sharing_cells
from analysis.tables.text import ENCODING, Text
from analysis.wording import first_few

HEADER = Setting("header", "Column names")
READER_SETTINGS = (MEMBER, ENCODING, SEPARATOR, QUOTING, SHEET, HEADER, DECIMAL_MARK, APOSTROPHES)
NO_HEADER = "none"
ROWS_SAMPLED = 5
# The last line of an export from Gorilla.
END_MARK = ["END OF FILE"]
# Given a file's first row, it returns names for its cells if that is a row of data in a format that it knows.
NameColumns = Callable[[Sequence[str]], Sequence[str] | None]


def read_table(
    source: Source,
    expect: Iterable[str] = (),
    *,
    repeated_names: bool = False,
    spooled: bool = False,
    headless: NameColumns | None = None,
) -> Table:
    """Read CSV, TSV, XLSX or JSON, zipped, gzipped or neither. What is guessed goes in the file's `reading`.

    `expect` lists names that the header may hold. They locate it under any title rows, and a column that
    matches one in all but case or padding takes its spelling. `Table.require` insists on a column.
    With `spooled` the rows wait on disk, and each call of `Table.column` reads them all.
    """
    file = opened(source)
    expected = dict.fromkeys(expect)
    text = None if is_zip(file) else _text(file)
    header_first = text is not None and is_json(text)
    if text is None:
        rows = workbook_rows(file, expected)
    else:
        rows = json_rows(text) if header_first else delimited_rows(text, expected)
    first = list(islice(rows, ROWS_SEARCHED))
    if not first:
        raise InputError(f"{file.name} is empty.")
    (line, header), below = (
        (first[0], first[1:]) if header_first else _header(file, first, expected, headless)
    )
    if below and all(len(cells) == len(header) + 1 and not cells[-1].strip() for _, cells in below):
        header = [*header, ""]  # every row but the header ends in a separator
    if header[-1].startswith("#") and below and all(len(cells) == len(header) - 1 for _, cells in below):
        header = header[:-1]  # a remark after the names, as in Google's MQM files
    file.reading.samples[file.name] = Sample(header, [cells for _, cells in below[:ROWS_SAMPLED]])
    columns = column_names(header, expected, f"{file.name}, line {line}", repeated_names)
    table = Table(file.name, columns, [], [], file.reading)
    table.rows = _kept(_checked(table, chain(below, rows), line), spooled)
    if not header_first and _is_guarded(file, text, table):
        table.columns = list(map(unguard, table.columns))
        table.rows = _kept((list(map(unguard, row)) for row in table.rows), spooled)
    _settle_nameless_columns(table, spooled)
    file.reading.samples[file.name] = Sample(table.columns, table.rows[:ROWS_SAMPLED])
    return table


def _header(
    file: File, first: list[Row], expect: Collection[str], headless: NameColumns | None
) -> tuple[Row, list[Row]]:
    """Return the header, and those of the first rows that are below it."""
    top_line, top = first[0]
    known_names = headless(top) if headless else None
    position = 0 if known_names else find_header(first, expect).position
    lines = [str(line) for line, _ in first]
    options = {line: f"on line {line}" for line in lines} | {NO_HEADER: "none, so every line is data"}
    guessed = NO_HEADER if known_names else lines[position]
    guess = file.settle(HEADER, guessed, options=options, doubtful=position > 0)
    if guess.value == NO_HEADER:
        return (top_line, known_names or [""] * len(top)), first
    position = lines.index(guess.value)
    names = [cell.strip()[:30] for cell in first[position][1] if cell.strip()]
    guess.evidence = f"They are {first_few(names, 4)}."
    if position:
        guess.evidence += " What is above them is left out."
    return first[position], first[position + 1 :]


def _text(file: File) -> Text:
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{file.name} is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    return Text(file)


def _is_guarded(file: File, text: Text | None, table: Table) -> bool:
    # The sign that follows an apostrophe and a line end may be in the next piece.
    if text and not any(may_be_guarded(f"{piece}=") for piece in text.pieces()):
        return False
    rows = chain([table.columns], table.rows)
    return has_guards(file, rows, unguarded_if_ours=text is None and has_frozen_rows(file))


def _checked(table: Table, rows: Iterator[Row], header_line: int) -> Iterator[Sequence[str]]:
    """Yield each row's cells, and note its line in the table."""
    width = len(table.columns)
    for line, cells in rows:
        if len(cells) != width:
            if list(cells) == END_MARK:
                continue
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
