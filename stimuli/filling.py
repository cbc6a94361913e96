"""Filling a collection from an engine. Each job yields how many rows it has just stored."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from analysis.batching import batches
from analysis.errors import InputError
from stimuli.engines import Engine
from stimuli.models import BACK_TRANSLATION, Collection, Passage, Translation
from stimuli.neural.progress import progress_bar
from stimuli.segments import sentences
from stimuli.suggestions.words import as_typed
from workspace.bulk import update_rows

MOST_PASSAGES_WITH_SUGGESTIONS = 1000


class Job(NamedTuple):
    total: int
    steps: Iterator[int]
    outcome: str

    def run(self) -> str:
        with progress_bar("Working", self.total, "texts") as bar:
            for count in self.steps:
                bar.update(count)
        return self.outcome


def translating(collection: Collection, engine: Engine) -> Job:
    """Adds the engine as a system. Passages that it has translated are left as they are."""
    system = str(engine)[:200]
    passages = collection.passages.exclude(source="").exclude(translations__system=system)
    rows = list(passages.values_list("id", "source", "source_language", "target_language"))
    engine.check_languages({row[2:] for row in rows})

    def steps() -> Iterator[int]:
        for batch in batches(rows, engine.texts_a_step):
            texts = _by_line(engine, [row[1] for row in batch])
            Translation.objects.bulk_create(
                [
                    Translation(passage_id=row[0], system=system, text=text)
                    for row, text in zip(batch, texts, strict=True)
                ],
                ignore_conflicts=True,
            )
            yield len(batch)

    return Job(len(rows), steps(), f"Translations added as the system “{system}”: {len(rows):,}.")


def back_translating(collection: Collection, engine: Engine) -> Job:
    """Translations that have a back-translation keep it."""
    translations = Translation.objects.filter(passage__collection=collection).exclude(text="")
    lacking = translations.exclude(attributes__has_key=BACK_TRANSLATION)
    rows = list(lacking.values_list("id", "text", "passage__target_language", "passage__source_language"))
    engine.check_languages({row[2:] for row in rows})

    def steps() -> Iterator[int]:
        for batch in batches(rows, engine.texts_a_step):
            texts = dict(
                zip((row[0] for row in batch), _by_line(engine, [row[1] for row in batch]), strict=True)
            )
            stored = translations.filter(id__in=texts).values_list("id", "attributes")
            filled = [({BACK_TRANSLATION: texts[id_]} | attributes, id_) for id_, attributes in stored]
            update_rows(Translation, ["attributes"], filled)
            yield len(batch)

    return Job(len(rows), steps(), f"Back-translations added with {engine}: {len(rows):,}.")


def suggesting(collection: Collection, engines: Sequence[Engine], memories: Sequence[Collection]) -> Job:
    """Replaces each passage's suggestions."""
    from stimuli.suggestions.building import build_tables

    passages = collection.passages.exclude(source="")
    if passages.count() > MOST_PASSAGES_WITH_SUGGESTIONS:
        raise InputError(
            f"Suggestions are for a collection of {MOST_PASSAGES_WITH_SUGGESTIONS:,} passages at most. "
            "Import those that people will type as a collection of their own."
        )
    rows = list(passages.values_list("id", "source", "source_language", "target_language"))
    for engine in engines:
        engine.check_languages({row[2:] for row in rows})
    # A passage's human translation must not reach whoever types it, even by way of a memory.
    own = {_wording(text) for row in rows for text in (row[1], *sentences(row[1]))}
    remembered = Passage.objects.filter(collection__in=memories)
    pairs = [
        pair
        for texts in remembered.values_list("source", "reference")
        for pair in _pairs(*texts)
        if _wording(pair[0]) not in own
    ]
    if memories and not pairs:
        raise InputError(
            "The memory has no passage with both a source and a reference, apart from those to be typed."
        )
    tables = build_tables([row[1] for row in rows], engines, pairs)

    def steps() -> Iterator[int]:
        for row, table in zip(rows, tables, strict=True):
            Passage.objects.filter(id=row[0]).update(suggestions=msgspec.json.encode(table).decode())
            yield 1

    return Job(
        len(rows), steps(), f"Passages with new suggestions: {len(rows):,}. Publish again to use them."
    )


def _pairs(source: str, reference: str) -> list[tuple[str, str]]:
    source, reference = as_typed(source), as_typed(reference)
    sources, references = sentences(source), sentences(reference)
    if len(sources) == len(references):
        return list(zip(sources, references, strict=True))
    return [(source, reference)] if sources and references else []


def _wording(text: str) -> str:
    """The same for copies that differ in case, spacing or punctuation."""
    return "".join(sign for sign in as_typed(text).casefold() if unicodedata.category(sign)[0] in "LMN")


def _by_line(engine: Engine, texts: Sequence[str]) -> list[str]:
    lines = [sentences(text) for text in texts]
    translated = engine.translate([line for each in lines for line in each])
    return ["\n".join(islice(translated, len(each))) for each in lines]
