"""A collection as a table, with a row for each translation and for each passage that has none."""

import heapq
import json
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import msgspec
from django.db.models import Prefetch

from stimuli.importers import exportformat
from stimuli.importers.exportformat import AS_JSON, COLUMNS, DETAILS, CollectionDetails, Details, Tie
from stimuli.importers.pending import PASSAGE, TRANSLATION, tidy
from stimuli.importers.ties import Ties
from stimuli.models import HUMAN_SCORES, Collection, Composite, Part
from stimuli.scoring.agreement import mqm_penalty
from stimuli.selection.filters import selected, untranslated
from workspace.bulk import read_rows
from workspace.progress import progress_bar


class _Spread(NamedTuple):
    """The fields that spread over as many columns as they need, named as a query names them."""

    passage__extra_references: list[str]
    passage__attributes: exportformat.Attributes
    passage__suggestions: str
    scores: dict[str, float] = {}
    score_settings: dict[str, str] = {}
    attributes: exportformat.Attributes = {}
    ratings: dict[str, dict[str, float]] = {}
    errors: list[object] = []
    source_errors: list[object] = []


OF_PASSAGE = [f"passage__{name}" for name in ("id", *PASSAGE)]
Row = dict[str, object]


def _spread(row: _Spread) -> Iterator[tuple[int, str, object]]:
    """The rank, column and value of everything in these fields. Columns are ordered by rank."""
    for name, score in row.scores.items():
        yield 0, exportformat.score_column(name), score
    if "mqm" in row.ratings:
        yield 1, "mqm", mqm_penalty(row.ratings)
    for number, reference in enumerate(row.passage__extra_references, 2):
        yield 2, f"reference_{number}", reference
    for name, value in row.attributes.items():
        yield 3, f"attribute_{name}", value
    for name, value in row.passage__attributes.items():
        yield 4, f"passage_attribute_{name}", value
    for name, how in row.score_settings.items():
        yield 5, f"{exportformat.score_column(name)}_settings", how
    for name in AS_JSON:
        if whole := getattr(row, name):
            yield 6, name, whole
    size = exportformat.SUGGESTIONS_A_CELL
    for number, start in enumerate(range(0, len(row.passage__suggestions), size), 1):
        yield 7, f"suggestions_{number}", row.passage__suggestions[start : start + size]


def export_rows(
    collection: Collection, filters: Mapping[str, str]
) -> tuple[list[str], Iterator[list[object]]]:
    """The header and the rows. A first pass finds the columns that the JSON fields need."""
    translations, alone = selected(collection, filters), untranslated(collection, filters)
    found = set()
    size = translations.count() + alone.count()
    stored = chain(
        read_rows(translations.order_by(), _Spread._fields),
        read_rows(alone, ["extra_references", "attributes", "suggestions"]),
    )
    for values in progress_bar("rows", stored, size):
        found.update([(rank, name) for rank, name, _ in _spread(_Spread(*values))])
    columns = [*COLUMNS, *dict.fromkeys(name for _, name in sorted(found)), DETAILS]

    def rows() -> Iterator[list[object]]:
        fields = [*OF_PASSAGE, *TRANSLATION]
        translated = read_rows(translations.order_by("passage_id", "id"), fields)
        blank = ([*values, *TRANSLATION.values()] for values in read_rows(alone, ["id", *PASSAGE]))
        about: CollectionDetails | None = _about(collection, is_whole=not filters)
        ties, previous = _ties(collection), None
        merged = heapq.merge(translated, blank, key=lambda values: values[0])
        for values in progress_bar("rows", merged, size):
            row = dict(zip(fields, values, strict=True))
            if values[0] == previous:
                row["passage__suggestions"] = ""  # they are long, so a passage's first row alone has them
            cells = _cells(row, about, ties.get((str(row["passage__key"]), str(row["system"]))))
            yield [cells.get(name) for name in columns]
            about, previous = None, values[0]

    return columns, rows()


def _about(collection: Collection, *, is_whole: bool) -> CollectionDetails:
    system_scores = collection.system_scores if is_whole else []
    return CollectionDetails(collection.provenance, collection.licence, collection.label_rules, system_scores)


def _ties(collection: Collection) -> Ties:
    composites = Composite.objects.filter(whole__passage__collection=collection)
    with_names = Prefetch("parts", Part.objects.select_related("translation__passage"))
    ties = {}
    for each in composites.select_related("whole__passage").prefetch_related(with_names):
        parts = [(part.translation.passage.key, part.translation.system) for part in each.parts.all()]
        # Some of its parts may have gone with their study's draft.
        if len(parts) > (each.centre or 0):
            ties[each.whole.passage.key, each.whole.system] = Tie(parts, each.centre, each.of_translation)
    return ties


def _cells(row: Row, about: CollectionDetails | None, tie: Tie | None) -> Row:
    cells = {column: row[f"passage__{name}"] for column, name in exportformat.PASSAGE_TEXTS.items()}
    cells |= {column: row[name] for column, name in exportformat.TRANSLATION_TEXTS.items()}
    exact = {column: text for column, text in cells.items() if text and tidy(str(text)) != text}
    cells |= {name: row[name] for name in (*HUMAN_SCORES, "confirmed")}
    cells["position"] = row["passage__position"]
    for _, column, value in _spread(_Spread._make(row[name] for name in _Spread._fields)):
        cells[column] = json.dumps(value, ensure_ascii=False) if column in AS_JSON else value
        if column.startswith(("attribute_", "passage_attribute_", "reference_")):
            is_plain = isinstance(value, str) and value and tidy(value) == value
            if not is_plain:
                exact[column] = value
    details = {name: row[name] for name in exportformat.IN_DETAILS}
    details |= {"exact": exact, "passage_origin": row["passage__origin"], "tie": tie, "collection": about}
    details["checksum"] = exportformat.checksum(cells)
    if row["confirmed"] is not None:
        details["checked"] = exportformat.verdict_checksum(cells)
    given = {name: details[name] for name in Details.__struct_fields__ if details.get(name)}
    cells[DETAILS] = msgspec.json.encode(given, order="deterministic").decode()
    return cells
