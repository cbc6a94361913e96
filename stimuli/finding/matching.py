"""Matched sets: one passage with a translation for each label."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Case, Count, Expression, F, FloatField, QuerySet, Value, When
from django.db.models.functions import Coalesce, Least

from analysis.errors import InputError
from stimuli.finding.thresholds import MOST_LABELS, Threshold, applied_thresholds
from stimuli.models import Collection, Translation

LARGEST_SELECTION = 600


class _Candidate(NamedTuple):
    pk: int
    text: str
    confirmed: bool
    margin: float


def matched_sets(
    collection: Collection, translations: QuerySet[Translation], labels: Sequence[str]
) -> list[list[int]]:
    """A set is its translations' keys, in the order of `labels`. Confirmed sets come first, then clear ones.

    A passage has one translation per system, so a set's systems differ. So do its texts: systems often
    agree word for word and are still scored far apart.
    """
    if not 2 <= len(set(labels)) == len(labels) <= MOST_LABELS:
        raise InputError(f"Choose from 2 to {MOST_LABELS} different labels to match.")
    if any("\0" in label for label in labels):
        return []
    usable = translations.filter(label__in=labels).exclude(confirmed=False).exclude(text="").order_by()
    complete = usable.values("passage").annotate(n=Count("label", distinct=True)).filter(n=len(labels))
    rows = (
        usable.filter(passage__in=complete.values("passage"))
        .annotate(margin=_margin(applied_thresholds(collection)))
        .values_list("passage_id", "label", "pk", "text", "confirmed", "margin")
    )
    passages: dict[int, dict[str, list[_Candidate]]] = defaultdict(lambda: {label: [] for label in labels})
    for passage, label, pk, text, confirmed, margin in rows:
        passages[passage][label].append(_Candidate(pk, text.strip(), bool(confirmed), margin))
    sets = [found for offered in passages.values() if (found := _pick(list(offered.values())))]
    sets.sort(
        key=lambda found: (-sum(c.confirmed for c in found), -min(c.margin for c in found), found[0].pk)
    )
    return [[candidate.pk for candidate in found] for found in sets]


def _pick(offered: list[list[_Candidate]]) -> list[_Candidate]:
    """The best translation for each label. A text that carries two labels is a good example of neither."""
    texts = [{candidate.text for candidate in candidates} for candidates in offered]
    picked = []
    for own, candidates in zip(texts, offered, strict=True):
        others = set().union(*(other for other in texts if other is not own))
        clear = [candidate for candidate in candidates if candidate.confirmed or candidate.text not in others]
        if not clear:
            return []
        picked.append(max(clear, key=lambda c: (c.confirmed, c.margin, -c.pk)))
    return picked if len({candidate.text for candidate in picked}) == len(picked) else []


def _margin(thresholds: list[Threshold]) -> Expression:
    """How far inside its label's nearest bound a translation lies."""
    cases = []
    for threshold in thresholds:
        gaps: list[Any] = [
            F(score) - end if lookup == "gte" else end - F(score) for score, lookup, end in threshold.limits
        ]
        cases.append(When(label=threshold.label, then=Least(*gaps) if len(gaps) > 1 else gaps[0]))
    return Coalesce(Case(*cases, default=Value(0.0), output_field=FloatField()), Value(0.0))


def fetch_sets(sets: Sequence[Sequence[int]]) -> list[list[Translation]]:
    rows = Translation.objects.select_related("passage").in_bulk([pk for found in sets for pk in found])
    return [[rows[pk] for pk in found] for found in sets]


def choose(
    collection: Collection,
    translations: QuerySet[Translation],
    labels: Sequence[str] = (),
    first: int | None = None,
) -> list[Translation]:
    """The translations, or with `labels` their matched sets, or the `first` few of either, to act on."""
    if labels:
        sets = matched_sets(collection, translations, labels)[:first]
    else:
        ordered = translations.order_by("passage_id", "pk").values_list("pk", flat=True)
        sets = [[pk] for pk in ordered[:first]]
    size = sum(map(len, sets))
    if not size:
        raise InputError("No matched set was found." if labels else "No translation fits these filters.")
    if size > LARGEST_SELECTION:
        raise InputError(f"That is {size:,} translations. Choose at most {LARGEST_SELECTION} at a time.")
    return [translation for found in fetch_sets(sets) for translation in found]
