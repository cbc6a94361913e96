"""Labelling a collection by thresholds. The first one that a translation meets gives its label."""

from collections import Counter
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import Case, CharField, Count, Expression, F, Q, Value, When

from analysis.batching import batches
from analysis.wording import counted
from stimuli.models import Collection, Translation
from stimuli.segments.composing import follow_parts
from stimuli.selection.overview import translations_in
from stimuli.selection.thresholds import Threshold, applied_thresholds
from workspace.jobs.current import mark_applied
from workspace.progress import progress_bar

# An empty Q() is refused by When.
EVERY_ROW = Q(pk__isnull=False)
LABELLED_AT_ONCE = 900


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
        changeable, new_label = _changeable(collection, replace), _label_by(thresholds)
        changing = translations_in(collection).filter(changeable).alias(new=new_label).exclude(label=F("new"))
        keys = list(changing.order_by().values_list("pk", flat=True))
        changed = 0
        for batch in batches(progress_bar("labels", keys), LABELLED_AT_ONCE):
            rows = Translation.objects.filter(changeable, pk__in=batch)
            changed += rows.update(label=new_label, confirmed=None)
        collection.label_rules = msgspec.to_builtins(thresholds)
        collection.save(update_fields=["label_rules"])
        follow_parts(collection)
        mark_applied()
    return changed
