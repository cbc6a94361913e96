"""Parallel text as Hugging Face's data sets hold it: {"translation": {"de": "...", "en": "..."}}."""

import msgspec

from analysis.errors import InputError
from analysis.tables import Spool, Table
from analysis.tables.table import Cells
from stimuli.importers.tables.guessing import header_language

COLUMN = "translation"
_decode = msgspec.json.Decoder(dict[str, str | None]).decode


def with_a_column_for_each_language(table: Table) -> Table:
    """Return any other table as it is."""
    if COLUMN not in table.columns or not table.rows:
        return table
    place = table.columns.index(COLUMN)
    languages = list(_texts(table.rows[0][place]))
    if not languages or not all(header_language(name) and name not in table.columns for name in languages):
        return table
    rows = Spool(Cells)
    for line, row in zip(table.lines, table.rows, strict=True):
        texts = _texts(row[place])
        if texts.keys() != set(languages):
            raise InputError(f"{table.place(line)}: expected a text for each of {', '.join(languages)}.")
        rows.append((*row[:place], *(texts[name] or "" for name in languages), *row[place + 1 :]))
    columns = [*table.columns[:place], *languages, *table.columns[place + 1 :]]
    return Table(table.name, columns, rows, table.lines, table.reading)


def _texts(cell: str) -> dict[str, str | None]:
    try:
        return _decode(cell)
    except msgspec.DecodeError:
        return {}
