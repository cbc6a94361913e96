"""wide.csv: one row for each participant, one column for each answer."""

from collections.abc import Callable, Iterable, Iterator

import msgspec
from msgspec.structs import astuple

from surveys.exporting import queries
from surveys.exporting.measures import measures_of
from surveys.exporting.studydata import ExportTable, StudyData

# A struct fills quicker than a dictionary, but searches all its fields for each answer that is out of order.
MOST_COLUMNS_IN_A_STRUCT = 80


def wide_columns(data: StudyData) -> list[str]:
    return ["participant", "group", "status", *data.columns, "version", "origin"]


def wide_table(data: StudyData) -> ExportTable:
    return wide_columns(data), _rows(data)


def _rows(data: StudyData) -> Iterator[tuple[object, ...]]:
    decode, measured = _decoder(list(data.columns)), measures_of(data)
    numbers = {version.pk: version.number for version in data.versions}
    for row in queries.rows(data, queries.WIDE):
        pages = row.answers
        if measures := measured.get(row.code):
            # They go last, like one more page, and so replace any imported value.
            last_page = msgspec.json.encode(measures).decode()
            pages = f"{pages}\n{last_page}" if pages else last_page
        answers = decode(queries.merged(pages))
        yield row.code, row.group, row.status, *answers, numbers[row.version_id], row.origin


def _decoder(columns: list[str]) -> Callable[[str], Iterable[object]]:
    """Return a function from a person's answers as JSON to their values in column order."""
    if len(columns) > MOST_COLUMNS_IN_A_STRUCT:
        return lambda answers: map(msgspec.json.decode(answers).get, columns)
    names = {f"column_{index}": name for index, name in enumerate(columns)}
    row = msgspec.defstruct("Row", [(field, object, None) for field in names], rename=names, gc=False)
    decode = msgspec.json.Decoder(row).decode
    return lambda answers: astuple(decode(answers))
