"""Segments joined to their neighbours, as the same system translated them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from analysis.errors import InputError
from analysis.wording import counted
from stimuli.models import Collection, Passage, Translation
from stimuli.segments.composing import EXTENDED, Recipe, compose, derived_collection, follow_parts
from workspace.jobs.current import mark_applied
from workspace.progress import progress_bar

MOST_NEIGHBOURS = 2


def neighbours(passage: Passage, before: int, after: int) -> QuerySet[Passage]:
    """Return the passage and those around it, in document order. An edited copy is nobody's neighbour."""
    if passage.position is None:
        return Passage.objects.filter(pk=passage.pk)
    same = ("collection_id", "document", "source_language", "target_language")
    return Passage.objects.filter(
        Q(pk=passage.pk) | (~Q(position=passage.position) & ~Q(origin__has_key="passage")),
        **{name: getattr(passage, name) for name in same},
        position__range=(max(0, passage.position - before), passage.position + after),
    ).order_by("position")


def extend(translations: Iterable[Translation], before: int, after: int) -> list[Translation]:
    """Returns the longer translations. A passage with no neighbour to add is left out.

    The translations of one passage all get the same neighbours, so a matched set stays matched.
    """
    if not (0 <= before <= MOST_NEIGHBOURS and 0 <= after <= MOST_NEIGHBOURS and before + after):
        raise InputError(f"Add at least one neighbour, and at most {MOST_NEIGHBOURS} on each side.")
    by_passage = defaultdict(list)
    for translation in translations:
        by_passage[translation.passage].append(translation)
    # Apart from the transaction below, which participants wait for.
    for collection in Collection.objects.filter(pk__in={passage.collection_id for passage in by_passage}):
        follow_parts(collection)
    spans = {}
    for passage, chosen in by_passage.items():
        span = _span(passage, chosen, before, after)
        if len(span) > 1:
            spans[passage] = span
    if not spans:
        raise InputError(
            "None of these has a neighbour there. Neighbours need a place in the same document, "
            "and a translation by the same systems."
        )
    recipes = []
    for passage, span in progress_bar("passages", spans.items()):
        centre = span.index(passage)
        key = f"{passage.key[:185]} (-{centre} +{len(span) - centre - 1})"
        for translation in by_passage[passage]:
            parts = [part for each in span if (part := _counterpart(translation, each))]
            recipes.append(Recipe(key, translation.system[:195], parts, centre))
    with transaction.atomic():
        longer = compose(derived_collection(next(iter(spans)).collection, EXTENDED), recipes)
        mark_applied()
    return longer


def outcome(chosen: Sequence[Translation], longer: Sequence[Translation]) -> str:
    """Return a message that says what `extend` made of the chosen translations."""
    message = (
        f"“{longer[0].passage.collection}” has {counted(len(longer), 'translation')} from this selection, "
        "with labels still to be checked."
    )
    if left := len(chosen) - len(longer):
        message += f" Another {left} had no neighbour there."
    if any(not each.passage.document for each in longer):
        message += (
            " No document is named, so neighbours are the file's adjacent lines: check that they belong."
        )
    return message


def _span(passage: Passage, chosen: list[Translation], before: int, after: int) -> list[Passage]:
    """Return the unbroken run of passages around this one that all the chosen systems have translated."""
    by_offset = {}
    for neighbour in neighbours(passage, before, after).prefetch_related("translations"):
        if all(_counterpart(translation, neighbour) for translation in chosen):
            offset = (neighbour.position or 0) - (passage.position or 0)
            by_offset[offset] = neighbour
    if 0 not in by_offset:
        return []
    first = last = 0
    while first - 1 in by_offset:
        first -= 1
    while last + 1 in by_offset:
        last += 1
    return [by_offset[offset] for offset in range(first, last + 1)]


def _counterpart(translation: Translation, passage: Passage) -> Translation | None:
    """Return the same system's translation of a passage. An edit goes with the system that it began as."""
    if passage.pk == translation.passage_id:
        return translation if translation.text.strip() else None
    alike = (each for each in passage.translations.all() if each.system == translation.first_system)
    return next((each for each in alike if each.text.strip()), None)
