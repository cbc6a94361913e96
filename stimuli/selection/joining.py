"""Chosen sentences made into one passage, wherever they stand in their collection."""

from collections.abc import Sequence

from django.db import transaction

from analysis.errors import InputError
from stimuli.models import Translation
from stimuli.segments.composing import JOINED, Recipe, compose, derived_collection, follow_parts
from workspace.jobs.current import mark_applied

MOST_PARTS = 20


def join(parts: Sequence[Translation]) -> Translation:
    """Joins the parts in the order given, in another collection so that no sentence is counted twice."""
    passages = [part.passage for part in parts]
    if not 2 <= len(parts) <= MOST_PARTS:
        raise InputError(f"Choose from 2 to {MOST_PARTS} translations to join, not {len(parts):,}.")
    if len(set(passages)) < len(passages):
        raise InputError("Two of these translate the same passage. Choose one translation of each.")
    if len({(passage.source_language, passage.target_language) for passage in passages}) > 1:
        raise InputError("These are not all in the same pair of languages.")
    if empty := [part.passage for part in parts if not part.text.strip()]:
        raise InputError(f"The translation of “{empty[0]}” is empty.")
    key = "+".join(passage.key for passage in passages)
    systems = [part.system for part in parts]
    system = "+".join(systems) if len(set(systems)) > 1 else systems[0]
    if max(len(key), len(system)) > 195:
        raise InputError("Together their names are over the limit of 195 characters. Join fewer.")
    with transaction.atomic():
        target = derived_collection(passages[0].collection, JOINED)
        follow_parts(target, only=passages)
        [joined] = compose(target, [Recipe(key, system, parts)])
        mark_applied()
    return joined
