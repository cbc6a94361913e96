"""A table with one row for each translation, which `import_stimuli` reads back."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from stimuli.models import HUMAN_SCORES, ErrorSpan, Translation
from stimuli.scoring.agreement import mqm_penalty
from workspace.bulk import read_rows

COLUMNS = {
    "passage": "passage__key",
    "source": "passage__source",
    "reference": "passage__reference",
    "system": "system",
    "translation": "text",
    "label": "label",
    **{name: name for name in (*HUMAN_SCORES, "confirmed")},
    **{
        name: f"passage__{name}"
        for name in ("source_language", "target_language", "document", "position", "context")
    },
}
# These are written whole, as JSON text, in the last columns.
AS_JSON = ("ratings", "errors", "source_errors")
JSON_RANK = 6


class _JsonFields(NamedTuple):
    """The fields that spread over as many columns as they need, named as a query names them."""

    scores: dict[str, float]
    score_settings: dict[str, str]
    passage__extra_references: list[str]
    attributes: dict[str, str | float | bool]
    passage__attributes: dict[str, str | float | bool]
    ratings: dict[str, dict[str, float]]
    errors: list[ErrorSpan]
    source_errors: list[ErrorSpan]


def _spread(row: _JsonFields) -> Iterator[tuple[int, str, object]]:
    """The rank, column and value of everything in a row's JSON fields. Columns are ordered by rank."""
    for name, score in row.scores.items():
        yield 0, f"score_{name}" if name in COLUMNS else name, score
    if "mqm" in row.ratings:
        yield 1, "mqm", mqm_penalty(row.ratings)
    for number, reference in enumerate(row.passage__extra_references, 2):
        yield 2, f"reference_{number}", reference
    for name, value in row.attributes.items():
        yield 3, f"attribute_{name}", value
    for name, value in row.passage__attributes.items():
        yield 4, f"passage_attribute_{name}", value
    for name, how in row.score_settings.items():
        yield 5, f"{name}_settings", how
    for name in AS_JSON:
        if whole := getattr(row, name):
            yield JSON_RANK, name, whole


def export_rows(translations: QuerySet[Translation]) -> tuple[list[str], Iterator[list[object]]]:
    """The header and the rows. A first pass finds the columns that the JSON fields need."""
    found = set()
    for row in read_rows(translations.order_by(), _JsonFields._fields):
        found.update([(rank, name) for rank, name, _ in _spread(_JsonFields._make(row))])
    extra = list(dict.fromkeys(name for _, name in sorted(found)))

    def rows() -> Iterator[list[object]]:
        ordered = translations.order_by("passage_id", "id")
        for row in read_rows(ordered, [*COLUMNS.values(), *_JsonFields._fields]):
            values = {
                name: json.dumps(value, ensure_ascii=False) if rank == JSON_RANK else value
                for rank, name, value in _spread(_JsonFields._make(row[len(COLUMNS) :]))
            }
            yield [*row[: len(COLUMNS)], *map(values.get, extra)]

    return [*COLUMNS, *extra], rows()
