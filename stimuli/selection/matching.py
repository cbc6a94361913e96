"""Matched sets: one passage with a translation for each label."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Case, Count, Expression, F, FloatField, QuerySet, Value, When
from django.db.models.functions import Coalesce, Least, Trim

from analysis.errors import InputError
from stimuli.models import Collection, Translation
from stimuli.selection.thresholds import MOST_LABELS, Threshold, applied_thresholds

LARGEST_SELECTION = 600
# Whether it is confirmed, its margin, its negated key and its text. The greatest is the best.
Candidate = tuple[bool, float, int, str]
# A translation's passage, label, key, text, whether it is confirmed, and its margin.
_Row = tuple[int, str, int, str, bool | None, float]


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
        .values_list("passage_id", "label", "pk", Trim("text"), "confirmed", "margin")
    )
    sets = []
    for best in _best_by_passage(list(rows)):
        if len({text for *_, text in best.values()}) == len(labels):
            confirmed, margins, keys, _ = zip(*map(best.__getitem__, labels), strict=True)
            sets.append((sum(confirmed), min(margins), keys))
    return [[-key for key in keys] for *_, keys in sorted(sets, reverse=True)]


def _best_by_passage(rows: list[_Row]) -> Iterable[dict[str, Candidate]]:
    """The best translation for each label. An unconfirmed text with two labels is an example of neither."""
    one_label = {(passage, text): label for passage, label, _, text, _, _ in rows}
    ambiguous = {
        (passage, text) for passage, label, _, text, _, _ in rows if one_label[passage, text] != label
    }
    passages: dict[int, dict[str, Candidate]] = defaultdict(dict)
    for passage, label, pk, text, confirmed, margin in rows:
        if confirmed or (passage, text) not in ambiguous:
            best, candidate = passages[passage], (bool(confirmed), margin, -pk, text)
            if label not in best or candidate > best[label]:
                best[label] = candidate
    return passages.values()


def _margin(thresholds: list[Threshold]) -> Expression:
    """How far inside its label's nearest bound a translation lies."""
    cases = []
    for threshold in thresholds:
        gaps = [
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
