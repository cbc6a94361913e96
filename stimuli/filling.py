"""Filling a collection from an engine. What is done is saved as it goes, and is kept if the work stops."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from analysis.batching import batches
from analysis.errors import InputError
from stimuli.engines import Engine
from stimuli.models import BACK_TRANSLATION, Collection, Passage, Translation
from stimuli.segments import sentences
from stimuli.suggestions.words import as_typed
from workspace.bulk import update_rows
from workspace.jobs.current import check_still_wanted
from workspace.progress import progress_bar

MOST_PASSAGES_WITH_SUGGESTIONS = 1000


class Filling(NamedTuple):
    """Work that is done by going through `steps`, which add up to `total`. `outcome` is for the user."""

    total: int
    steps: Iterator[int]
    outcome: str

    def run(self) -> str:
        with progress_bar("texts", total=self.total, logged_as="Working") as bar:
            for count in self.steps:
                bar.update(count)
        return self.outcome


class _Original(NamedTuple):
    """A text for an engine, with its row's ID and the languages to translate it from and into."""

    id: int
    text: str
    language: str
    into: str


def _sources(passages: QuerySet[Passage]) -> list[_Original]:
    rows = passages.values_list("id", "source", "source_language", "target_language")
    return [_Original(*row) for row in rows]


def _languages(originals: Sequence[_Original]) -> set[tuple[str, str]]:
    return {(each.language, each.into) for each in originals}


def translating(collection: Collection, engine: Engine) -> Filling:
    """Return the work that adds the engine as a system, skipping passages that it has translated."""
    system = str(engine)[:200]
    passages = collection.passages.exclude(source="").exclude(translations__system=system)
    rows = _sources(passages)
    engine.check_languages(_languages(rows))

    def steps() -> Iterator[int]:
        for batch in batches(rows, engine.texts_a_step):
            translations = [
                Translation(passage_id=pk, system=system, text=text)
                for pk, text in _translated(engine, batch).items()
            ]
            with transaction.atomic():
                Translation.objects.bulk_create(translations, ignore_conflicts=True)
                check_still_wanted()
            yield len(batch)

    return Filling(len(rows), steps(), f"Translations added as the system “{system}”: {len(rows):,}.")


def back_translating(collection: Collection, engine: Engine) -> Filling:
    """Return the work that gives a back-translation to each translation that has none."""
    translations = Translation.objects.filter(passage__collection=collection).exclude(text="")
    lacking = translations.exclude(attributes__has_key=BACK_TRANSLATION)
    stored = lacking.values_list("id", "text", "passage__target_language", "passage__source_language")
    rows = [_Original(*row) for row in stored]
    engine.check_languages(_languages(rows))

    def steps() -> Iterator[int]:
        for batch in batches(rows, engine.texts_a_step):
            texts = _translated(engine, batch)
            current = Translation.objects.filter(id__in=texts).select_for_update().order_by("id")
            with transaction.atomic():
                filled = []
                for pk, attributes in current.values_list("id", "attributes"):
                    filled.append(({BACK_TRANSLATION: texts[pk]} | attributes, pk))
                update_rows(Translation, ["attributes"], filled)
                check_still_wanted()
            yield len(batch)

    return Filling(len(rows), steps(), f"Back-translations added with {engine}: {len(rows):,}.")


def suggesting(collection: Collection, engines: Sequence[Engine], memories: Sequence[Collection]) -> Filling:
    """Return the work that replaces each passage's suggestions."""
    from stimuli.suggestions.building import build_tables

    passages = collection.passages.exclude(source="")
    if passages.count() > MOST_PASSAGES_WITH_SUGGESTIONS:
        raise InputError(
            f"Suggestions are for a collection of {MOST_PASSAGES_WITH_SUGGESTIONS:,} passages at most. "
            "Import those that people will type as a collection of their own."
        )
    rows = _sources(passages)
    for engine in engines:
        engine.check_languages(_languages(rows))
    # A passage's human translation must not reach whoever types it, even by way of a memory.
    to_be_typed: set[str] = set()
    for row in rows:
        to_be_typed.update(map(_wording, [row.text, *sentences(row.text)]))
    remembered = Passage.objects.filter(collection__in=memories)
    pairs = []
    for whole_source, whole_reference in remembered.values_list("source", "reference"):
        for source, reference in _pairs(whole_source, whole_reference):
            if _wording(source) not in to_be_typed:
                pairs.append((source, reference))
    if memories and not pairs:
        raise InputError(
            "The memory has no passage with both a source and a reference, apart from those to be typed."
        )
    tables = build_tables([row.text for row in rows], engines, pairs)

    def steps() -> Iterator[int]:
        for row, table in zip(rows, tables, strict=True):
            with transaction.atomic():
                Passage.objects.filter(id=row.id).update(suggestions=msgspec.json.encode(table).decode())
                check_still_wanted()
            yield 1

    return Filling(
        len(rows), steps(), f"Passages with new suggestions: {len(rows):,}. Publish again to use them."
    )


def _pairs(source: str, reference: str) -> list[tuple[str, str]]:
    """Pair sentence with sentence where both texts have as many, and otherwise the two texts whole."""
    source, reference = as_typed(source), as_typed(reference)
    sources, references = sentences(source), sentences(reference)
    if len(sources) == len(references):
        return list(zip(sources, references, strict=True))
    return [(source, reference)] if sources and references else []


def _wording(text: str) -> str:
    """Return only the letters and digits, so that copies differing in case or punctuation match."""
    return "".join(sign for sign in as_typed(text).casefold() if unicodedata.category(sign)[0] in "LMN")


def _translated(engine: Engine, originals: Sequence[_Original]) -> dict[int, str]:
    """Translate each text line by line, and return the translations by ID."""
    lines = {each.id: sentences(each.text) for each in originals}
    translated = engine.translate([line for own in lines.values() for line in own])
    return {pk: "\n".join(islice(translated, len(own))) for pk, own in lines.items()}
