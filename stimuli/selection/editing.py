"""Changing and deleting stimuli without leaving behind what was measured on the old text."""

import uuid
from collections.abc import Collection as Names
from collections.abc import Iterable
from operator import attrgetter

from django.db import transaction
from django.db.models import Model, RestrictedError
from django.utils import timezone

from analysis.batching import batches
from analysis.errors import InputError
from stimuli.models import BACK_TRANSLATION, Collection, Passage, Translation
from workspace.access import RequestUser

METRICS = ("scores", "score_settings")
# By the field that was changed: the fields of a translation that no longer hold.
OUTDATED = {
    "label": ("confirmed",),
    "text": ("confirmed", *METRICS, "errors", "words", "word_tags", "alignments"),
    "reference": ("confirmed", *METRICS),
    "source": (*METRICS, "source_errors", "source_words", "alignments"),
}


def outdated_by(changed: Names[str], translation: Translation) -> dict[str, object]:
    """Return the fields of a translation to reset, with their new values. Human scores are kept."""
    blank = Translation()
    fields = {}
    for field in changed:
        for name in OUTDATED.get(field, ()):
            fields[name] = getattr(blank, name)
    if "scores" in fields:
        computed, stored = translation.score_settings, translation.segment_scores
        fields["segment_scores"] = {name: each for name, each in stored.items() if name not in computed}
    if "text" in changed:
        kept = translation.attributes.items()
        fields["attributes"] = {name: value for name, value in kept if name != BACK_TRANSLATION}
    return fields


def save_edit(row: Passage | Translation, changed: Names[str]) -> None:
    """Save the row, and reset whatever was measured on the fields that changed."""
    with transaction.atomic():
        row.save()
        affected = list(row.translations.all()) if isinstance(row, Passage) else [row]
        for each in affected:
            Translation.objects.filter(pk=each.pk).update(**outdated_by(changed, each))
        if "system" in changed or "scores" in outdated_by(changed, Translation()):
            forget_system_scores(row)


def forget_system_scores(row: Passage | Translation) -> None:
    passage = row if isinstance(row, Passage) else row.passage
    Collection.objects.filter(pk=passage.collection_id).update(system_scores=[])


def delete_unused(row: Collection | Passage | Translation, user: RequestUser) -> None:
    """Deletes the row, or raises an InputError that names the studies that use it."""
    try:
        if isinstance(row, Collection):
            _delete_collection(row)
        else:
            with transaction.atomic():
                forget_system_scores(row)
                row.delete()
    except RestrictedError as error:
        raise InputError(_in_use(row, error.restricted_objects, user)) from error


def _delete_collection(collection: Collection) -> None:
    """Hide it at once, then empty it in short transactions, so that no participant waits for it."""
    stored = Collection._base_manager.filter(pk=collection.pk)
    with transaction.atomic():
        collection.passages.filter(items__isnull=False).delete()  # raises if there are any
        stored.update(name=uuid.uuid4().hex, staged_at=timezone.now())
    for keys in batches(list(collection.passages.values_list("pk", flat=True))):
        Passage.objects.filter(pk__in=keys).delete()
    stored.delete()


def _in_use(row: Model, in_the_way: Iterable[Model], user: RequestUser) -> str:
    """A message that names the studies that use the row. Those hidden from the user are only counted."""
    # Each is a study's item, or a variant of one. This app cannot import their models.
    items = [getattr(each, "item", each) for each in in_the_way]
    studies = set(map(attrgetter("block.study"), items))
    study_model = type(next(iter(studies)))
    visible = study_model.objects.visible_to(user).filter(pk__in=[each.pk for each in studies])
    names = [f"“{study}” ({study.slug})" for study in visible]
    if hidden := len(studies) - len(names):
        names.append(f"{hidden} {'study' if hidden == 1 else 'studies'} not shared with you")
    return f"“{row}” cannot be deleted while it is used by {', '.join(names)}. Remove those items first."
