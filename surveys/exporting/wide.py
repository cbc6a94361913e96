"""wide.csv: one row for each participant, one column for each answer."""

from collections.abc import Callable, Iterator

import msgspec
from msgspec.structs import astuple

from surveys.exporting import queries
from surveys.exporting.measures import measures_of
from surveys.exporting.studydata import ExportTable, StudyData


def wide_columns(data: StudyData) -> list[str]:
    return ["participant", "group", "status", *data.columns, "version", "origin"]


def wide_table(data: StudyData) -> ExportTable:
    return wide_columns(data), _rows(data)


def _rows(data: StudyData) -> Iterator[tuple[object, ...]]:
    decode, measured = _decoder(data), measures_of(data)
    numbers = {version.pk: version.number for version in data.versions}
    for row in queries.rows(data, queries.WIDE):
        pages = row.answers
        if measures := measured.get(row.code):
            # They go last, like one more page, and so replace any imported value.
            last_page = msgspec.json.encode(measures).decode()
            pages = f"{pages}\n{last_page}" if pages else last_page
        answers = astuple(decode(queries.merged(pages)))
        yield row.code, row.group, row.status, *answers, numbers[row.version_id], row.origin


def _decoder(data: StudyData) -> Callable[[str], msgspec.Struct]:
    """Return a JSON decoder that puts the answers in column order, with no dictionary in between."""
    names = {f"column_{index}": name for index, name in enumerate(data.columns)}
    row = msgspec.defstruct("Row", [(field, object, None) for field in names], rename=names, gc=False)
    return msgspec.json.Decoder(row).decode
