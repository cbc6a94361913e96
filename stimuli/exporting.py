"""A table with one row for each translation, which `import_stimuli` reads back."""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from stimuli.models import HUMAN_SCORES, Translation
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
NESTED = ["scores", "score_settings", "passage__extra_references", "attributes", "passage__attributes"]
NESTED += ["ratings", "errors", "source_errors"]


def _spread(nested: list[Any]) -> Iterator[tuple[int, str, Any]]:
    """The rank, column and value of everything in a row's JSON fields."""
    scores, settings, references, attributes, passage_attributes, ratings, errors, source_errors = nested
    for name, score in scores.items():
        yield 0, f"score_{name}" if name in COLUMNS else name, score
    if "mqm" in ratings:
        yield 1, "mqm", mqm_penalty(ratings)
    for number, reference in enumerate(references, 2):
        yield 2, f"reference_{number}", reference
    for name, value in attributes.items():
        yield 3, f"attribute_{name}", value
    for name, value in passage_attributes.items():
        yield 4, f"passage_attribute_{name}", value
    for name, how in settings.items():
        yield 5, f"{name}_settings", how
    for name, value in (("ratings", ratings), ("errors", errors), ("source_errors", source_errors)):
        if value:
            yield 6, name, value


def export_rows(translations: QuerySet[Translation]) -> tuple[list[str], Iterator[list[Any]]]:
    found = {
        (rank, name) for row in read_rows(translations.order_by(), NESTED) for rank, name, _ in _spread(row)
    }
    extra = list(dict.fromkeys(name for _, name in sorted(found)))

    def rows() -> Iterator[list[Any]]:
        for row in read_rows(translations.order_by("passage_id", "id"), [*COLUMNS.values(), *NESTED]):
            values = {
                name: json.dumps(value, ensure_ascii=False) if rank == 6 else value
                for rank, name, value in _spread(row[len(COLUMNS) :])
            }
            yield [*row[: len(COLUMNS)], *map(values.get, extra)]

    return [*COLUMNS, *extra], rows()
