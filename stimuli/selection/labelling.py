"""Labelling a collection by thresholds. The first one that a translation meets gives its label."""

from collections import Counter
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import Case, CharField, Count, Expression, F, Q, Value, When

from analysis.wording import counted
from stimuli.models import Collection
from stimuli.segments.composing import follow_parts
from stimuli.selection.overview import translations_in
from stimuli.selection.thresholds import Threshold, applied_thresholds
from workspace.jobs.current import mark_applied

# An empty Q() is refused by When.
EVERY_ROW = Q(pk__isnull=False)


class Share(NamedTuple):
    label: str
    rule: str
    translations: int
    percent: float


class Shares(NamedTuple):
    """What thresholds would do. Percentages are of the translations that have every score they use."""

    rows: list[Share]
    scored: int
    unscored: int
    changed: int
    # Labels that were imported, typed or checked by raters, where the thresholds would give another.
    kept: int

    @property
    def summary(self) -> str:
        sentences = [f"Shares are of the {self.scored:,} translations with these scores."]
        if self.unscored:
            sentences.append(f"Another {self.unscored:,} have none.")
        if self.changed:
            sentences.append(f"Applying changes {counted(self.changed, 'label')}.")
        if self.kept:
            sentences.append(
                f"{counted(self.kept, 'label')} that these thresholds did not give "
                "(imported, typed or checked by raters) will stay unless replaced."
            )
        return " ".join(sentences)


def _label_by(thresholds: list[Threshold]) -> Expression:
    """Return an expression for the label of the first threshold that a translation meets."""
    cases = [When(threshold.condition, then=Value(threshold.label)) for threshold in thresholds]
    return Case(*cases, default=Value(""), output_field=CharField())


def _scored(thresholds: list[Threshold]) -> Q:
    """Return the condition that a translation has every score that the thresholds use."""
    known = {f"{score}__isnull": False for threshold in thresholds for score in threshold.bounds}
    return EVERY_ROW & Q(**known)


def _changeable(collection: Collection, replace: bool) -> Q:
    """Return the condition that a translation's label may be changed.

    Without `replace`, it must be empty, or have come from thresholds and be unchecked.
    """
    if replace:
        return EVERY_ROW
    return Q(label="") | Q(label=_label_by(applied_thresholds(collection)), confirmed=None)


def shares(collection: Collection, thresholds: list[Threshold], replace: bool = False) -> Shares:
    """Count the translations that each label would get, and the labels that would change. Saves nothing."""
    groups = (
        translations_in(collection)
        .order_by()
        .annotate(
            new=_label_by(thresholds),
            scored=Case(When(_scored(thresholds), then=True), default=False),
            free=Case(When(_changeable(collection, replace), then=True), default=False),
        )
        .values_list("label", "new", "scored", "free")
        .annotate(Count("pk"))
    )
    meeting: Counter[str] = Counter()
    unscored = changed = kept = 0
    for label, new, scored, free, count in groups:
        if scored or new:
            meeting[new] += count
        else:
            unscored += count
        if label != new and free:
            changed += count
        elif label != new:
            kept += count
    total = meeting.total()
    rules = {threshold.label: str(threshold) for threshold in thresholds}
    rules[""] = ""  # the last row is for those that meet no threshold
    rows = []
    for name, rule in rules.items():
        percent = 100 * meeting[name] / (total or 1)
        rows.append(Share(name, rule, meeting[name], percent))
    return Shares(rows, total, unscored, changed, kept)


def apply_thresholds(collection: Collection, thresholds: list[Threshold], replace: bool = False) -> int:
    """Label the collection's translations, and return how many labels changed.

    Labels that thresholds did not give are lost only with `replace`.
    """
    with transaction.atomic():
        collection.refresh_from_db(from_queryset=Collection.objects.select_for_update(no_key=True))
        changing = translations_in(collection).filter(_changeable(collection, replace))
        changed = (
            changing.alias(new=_label_by(thresholds))
            .exclude(label=F("new"))
            .update(label=_label_by(thresholds), confirmed=None)
        )
        collection.label_rules = msgspec.to_builtins(thresholds)
        collection.save(update_fields=["label_rules"])
        follow_parts(collection)
        mark_applied()
    return changed
