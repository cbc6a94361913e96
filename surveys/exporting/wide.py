"""wide.csv: one row for each participant, one column for each answer."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import astuple

from analysis.spec.design import Value
from analysis.tables import csv_cell, csv_chunks
from surveys.exporting import queries
from surveys.exporting.measures import measures_of
from surveys.exporting.studydata import ExportTable, StudyData

NOTHING = msgspec.Raw(b"")


def wide_table(data: StudyData) -> ExportTable:
    return ["participant", "group", "status", *data.columns, "version", "origin"], _rows(data)


def write_wide(data: StudyData, path: Path) -> None:
    """What `write_csv` would write, sooner: a JSON array of codes is a line of CSV in brackets."""
    decode, encode = _decoder(data, missing=NOTHING), msgspec.json.encode
    numbers = {version.pk: version.number for version in data.versions}
    uncoded = [
        index
        for index, name in enumerate(data.columns)
        if not all(level.is_coded for level in data.levels(name))
    ]
    comma = "," if data.columns else ""
    with path.open("wb") as file:
        file.writelines(csv_chunks(wide_table(data)[0], ()))
        for batch in _batches(data):
            lines = []
            for code, group, status, version, origin, answers in batch:
                values: Any = astuple(decode(queries.merged(answers)))
                if uncoded:
                    values = list(values)
                    for index in uncoded:
                        values[index] = _cell(values[index])
                cells = encode(values).decode()[1:-1]
                name = code if code.isalnum() else csv_cell(code)
                lines.append(f"{name},{group},{status},{cells}{comma}{numbers[version]},{origin}\n")
            file.write("".join(lines).encode())


def _rows(data: StudyData) -> Iterator[tuple[Any, ...]]:
    decode, numbers = _decoder(data, missing=None), {version.pk: version.number for version in data.versions}
    for code, group, status, version, origin, answers in chain.from_iterable(_batches(data)):
        yield code, group, status, *astuple(decode(queries.merged(answers))), numbers[version], origin


def _batches(data: StudyData) -> Iterator[list[Any]]:
    measured = measures_of(data)
    for batch in queries.batches(data, queries.WIDE):
        yield [_with_measures(row, measured.get(row[0])) for row in batch] if measured else batch


def _with_measures(row: Any, measures: dict[str, Value] | None) -> Any:
    """They go last, like one more page, and so replace any imported value."""
    *start, answers = row
    return (
        (*start, "\n".join(filter(None, [answers, msgspec.json.encode(measures).decode()])))
        if measures
        else row
    )


def _decoder(data: StudyData, missing: Any) -> Callable[[str], Any]:
    """Decoding into a struct puts the answers in column order without a dictionary in between."""
    names = {f"column_{index}": name for index, name in enumerate(data.columns)}
    row = msgspec.defstruct("Row", [(field, Any, missing) for field in names], rename=names, gc=False)
    return msgspec.json.Decoder(row).decode


def _cell(value: Value | msgspec.Raw) -> Any:
    if isinstance(value, str):
        return msgspec.Raw(csv_cell(value))
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else msgspec.Raw(repr(value))
    return value
