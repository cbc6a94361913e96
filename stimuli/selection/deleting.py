"""Deleting stimuli, with the longer texts that were made from them."""

import uuid
from collections.abc import Iterable
from operator import attrgetter

from django.db import transaction
from django.db.models import Count, Model, RestrictedError
from django.utils import timezone

from analysis.batching import batches
from analysis.errors import InputError
from stimuli.models import Collection, Passage, Translation
from stimuli.segments.composing import made_from
from stimuli.selection.editing import is_offered_whole, outdate_system_scores, passage_of
from workspace.access import RequestUser
from workspace.progress import progress_bar


def delete_row(row: Passage | Translation, user: RequestUser) -> None:
    """Delete the row, or raise an InputError that names the studies that use it."""
    if isinstance(row, Translation) and is_offered_whole(row.passage):
        raise InputError(f"A study offers “{row}” as an option. Remove it on that item's page.")
    try:
        with transaction.atomic():
            outdate_system_scores(passage_of(row).collection)
            wholes = Translation.objects.filter(pk__in=made_from(row))
            longer = list(wholes.values_list("passage", flat=True))
            if any(map(is_offered_whole, Passage.objects.filter(pk__in=longer))):
                raise InputError(
                    f"“{row}” is part of a longer translation that a study offers as an option. "
                    "Remove that on its item's page."
                )
            wholes.delete()
            Passage.objects.filter(pk__in=longer).alias(left=Count("translations")).filter(left=0).delete()
            row.delete()
    except RestrictedError as error:
        raise InputError(_in_use(row, error.restricted_objects, user)) from error


def hide_collection(collection: Collection, user: RequestUser) -> list[int]:
    """Hide it and those made from it, and return their IDs. A study that uses one is an InputError."""
    doomed = [each.pk for each in collection.with_offshoots()]
    try:
        Passage.objects.filter(collection__in=doomed, items__isnull=False).delete()  # raises if there are any
    except RestrictedError as error:
        raise InputError(_in_use(collection, error.restricted_objects, user)) from error
    for pk in doomed:
        Collection.objects.filter(pk=pk).update(name=uuid.uuid4().hex, staged_at=timezone.now(), root=None)
    return doomed


def empty_hidden(collections: list[int]) -> None:
    """Delete hidden collections in short transactions, so that no participant waits for them."""
    passages = Passage.objects.filter(collection__in=collections)
    all_keys = list(passages.values_list("pk", flat=True))
    for keys in batches(progress_bar("passages", all_keys)):
        Passage.objects.filter(pk__in=keys).delete()
    Collection._base_manager.filter(pk__in=collections).delete()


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
