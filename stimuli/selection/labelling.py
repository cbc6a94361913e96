"""Labelling a collection by thresholds. The first one that a translation meets gives its label."""

from collections import Counter
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import Case, CharField, Count, Expression, F, Q, Value, When

from analysis.wording import counted
from stimuli.models import Collection
from stimuli.selection.overview import translations_in
from stimuli.selection.thresholds import Threshold, applied_thresholds


class Share(NamedTuple):
    label: str
    rule: str
    translations: int
    percent: float


class Shares(NamedTuple):
    """Percentages are of the translations that have every score that the thresholds use."""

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
    cases = [When(threshold.condition, then=Value(threshold.label)) for threshold in thresholds]
    return Case(*cases, default=Value(""), output_field=CharField())


def _scored(thresholds: list[Threshold]) -> Q:
    return Q(pk__isnull=False, **{f"{score}__isnull": False for t in thresholds for score in t.bounds})


def _changeable(collection: Collection, replace: bool) -> Q:
    """Without `replace`, a label may change only if it is empty, or came from thresholds and is unchecked."""
    if replace:
        return Q(pk__isnull=False)
    return Q(label="") | Q(label=_label_by(applied_thresholds(collection)), confirmed=None)


def shares(collection: Collection, thresholds: list[Threshold], replace: bool = False) -> Shares:
    """What `apply_thresholds` would do."""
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
    rules = {**{threshold.label: str(threshold) for threshold in thresholds}, "": ""}
    rows = [
        Share(name, rule, meeting[name], 100 * meeting[name] / (total or 1)) for name, rule in rules.items()
    ]
    return Shares(rows, total, unscored, changed, kept)


def apply_thresholds(collection: Collection, thresholds: list[Threshold], replace: bool = False) -> int:
    """Returns how many labels changed. Only with `replace` are any lost that thresholds did not give."""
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
    return changed
