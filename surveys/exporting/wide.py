"""wide.csv: one row for each participant, one column for each answer."""

from collections.abc import Iterator
from typing import Any

import msgspec

from surveys.exporting import queries
from surveys.exporting.dataset import Dataset, Table


def wide_table(data: Dataset) -> Table:
    return ["participant", "group", "status", *data.columns, "version", "origin"], _rows(data)


def _rows(data: Dataset) -> Iterator[tuple[Any, ...]]:
    # Decoding into a struct puts the answers in column order without a dictionary in between.
    names = {f"column_{index}": name for index, name in enumerate(data.columns)}
    row = msgspec.defstruct("Row", [(field, Any, None) for field in names], rename=names, gc=False)
    decode, values = msgspec.json.Decoder(row).decode, msgspec.structs.astuple
    numbers = {version.pk: version.number for version in data.versions}
    for batch in queries.batches(data, queries.WIDE):
        for code, group, status, version, origin, answers in batch:
            yield code, group, status, *values(decode(queries.merged(answers))), numbers[version], origin
