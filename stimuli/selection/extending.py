"""Segments joined to their neighbours, as the same system translated them.

The longer passages go into a collection of their own: among the segments they would be counted twice in
every share and system score.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from analysis.errors import InputError
from analysis.wording import counted
from stimuli.models import HUMAN_SCORES, Collection, Passage, Translation
from stimuli.segments import joined_texts, joined_translation
from workspace.access import RequestUser
from workspace.names import numbered_names

MOST_NEIGHBOURS = 2


def neighbours(passage: Passage, before: int, after: int) -> QuerySet[Passage]:
    """Return the passage and those around it, in document order."""
    if passage.position is None:
        return Passage.objects.filter(pk=passage.pk)
    same = ("collection_id", "document", "source_language", "target_language")
    return Passage.objects.filter(
        Q(pk=passage.pk) | ~Q(position=passage.position),
        **{name: getattr(passage, name) for name in same},
        position__range=(max(0, passage.position - before), passage.position + after),
    ).order_by("position")


def extend(
    translations: Iterable[Translation], before: int, after: int, user: RequestUser | None = None
) -> list[Translation]:
    """Returns the longer translations. A passage with no neighbour to add is left out.

    The translations of one passage all get the same neighbours, so a matched set stays matched.
    """
    if not (0 <= before <= MOST_NEIGHBOURS and 0 <= after <= MOST_NEIGHBOURS and before + after):
        raise InputError(f"Add at least one neighbour, and at most {MOST_NEIGHBOURS} on each side.")
    by_passage = defaultdict(list)
    for translation in translations:
        by_passage[translation.passage].append(translation)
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
    with transaction.atomic():
        target = derived_collection(next(iter(spans)).collection, "with context", user)
        longer = []
        for passage, span in spans.items():
            joined = _joined_passage(target, passage, span)
            longer += [_joined_translation(joined, centre, span) for centre in by_passage[passage]]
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
    systems = {translation.system for translation in chosen}
    by_offset = {}
    for neighbour in neighbours(passage, before, after).prefetch_related("translations"):
        translated_by = {each.system for each in neighbour.translations.all() if each.text.strip()}
        if systems <= translated_by:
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


def derived_collection(original: Collection, suffix: str, user: RequestUser | None) -> Collection:
    """Return the collection named after the original with this suffix.

    One made earlier is used if the user may still add to it. A new one starts with the original's team.
    """
    editable = Collection.objects.editable_by(user) if user else Collection.objects.all()
    for name in numbered_names(f"{original.name[:170]} {suffix}", " "):
        if found := editable.filter(name=name, owner=original.owner).first():
            return found
        if not Collection._base_manager.filter(name=name).exists():
            break
    copied = {field: getattr(original, field) for field in ("owner", "provenance", "licence", "label_rules")}
    target = Collection.objects.create(name=name, **copied)
    target.editors.set(original.editors.all())
    target.analysts.set(original.analysts.all())
    return target


def _joined_passage(target: Collection, passage: Passage, span: list[Passage]) -> Passage:
    before = span.index(passage)
    key = f"{passage.key[:190]} (-{before} +{len(span) - before - 1})"
    fields = {"context": passage.context, "document": passage.document, **joined_texts(span)}
    joined, _ = Passage.objects.get_or_create(collection=target, key=key, defaults=fields)
    return joined


def _joined_translation(joined: Passage, centre: Translation, span: list[Passage]) -> Translation:
    """Return the translation of the whole span by the system of `centre`, creating it if need be.

    The label carries over unchecked. Each segment keeps its scores, and the whole has none.
    """
    parts = []
    for passage in span:
        parts += [each for each in passage.translations.all() if each.system == centre.system]
    notes = {}
    for name in HUMAN_SCORES:
        score = getattr(centre, name)
        if score is not None:
            notes[f"segment_{name}"] = score
    translation, _ = Translation.objects.get_or_create(
        passage=joined,
        system=centre.system,
        defaults={**joined_translation(parts), "label": centre.label, "attributes": notes},
    )
    if translation.confirmed is None and translation.label != centre.label:
        translation.label = centre.label
        translation.save(update_fields=["label"])
    return translation
