"""Matched sets: one passage with a translation for each label."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Case, Count, Expression, F, FloatField, QuerySet, Value, When
from django.db.models.functions import Coalesce, Least, Trim

from analysis.errors import InputError
from stimuli.models import Collection, Translation
from stimuli.selection.thresholds import MOST_LABELS, Threshold, applied_thresholds

LARGEST_SELECTION = 600


class _Candidate(NamedTuple):
    """A translation that may stand for its label in its passage's set."""

    passage: int
    label: str
    id: int
    text: str
    confirmed: bool | None
    margin: float

    def rank(self) -> tuple[bool, float, int]:
        """Return a sort key that puts confirmed ones first, then the clearest, then the oldest."""
        return not self.confirmed, -self.margin, self.id


def matched_sets(
    collection: Collection, translations: QuerySet[Translation], labels: Sequence[str]
) -> list[list[int]]:
    """Return each set as its translations' IDs, in the order of `labels`.

    Confirmed sets come first, then clear ones. A passage has one translation per system, so a set's systems
    differ. So do its texts: systems often agree word for word and are still scored far apart.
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
    ranked = []
    for best in _best_by_passage([_Candidate._make(row) for row in rows]):
        if len({member.text for member in best.values()}) == len(labels):
            ids = [best[label].id for label in labels]
            unconfirmed = len([member for member in best.values() if not member.confirmed])
            narrowest = min([member.margin for member in best.values()])
            ranked.append(((unconfirmed, -narrowest), ids))
    return [ids for _, ids in sorted(ranked)]


def _best_by_passage(candidates: list[_Candidate]) -> Iterable[dict[str, _Candidate]]:
    """Return each passage's best candidate for each label."""
    # An unconfirmed text with two labels is an example of neither.
    first_labels: dict[tuple[int, str], str] = {}
    ambiguous = set()
    for candidate in candidates:
        wording = candidate.passage, candidate.text
        if first_labels.setdefault(wording, candidate.label) != candidate.label:
            ambiguous.add(wording)
    passages: dict[int, dict[str, _Candidate]] = defaultdict(dict)
    for candidate in candidates:
        if candidate.confirmed or (candidate.passage, candidate.text) not in ambiguous:
            best = passages[candidate.passage]
            rival = best.get(candidate.label)
            if rival is None or candidate.rank() < rival.rank():
                best[candidate.label] = candidate
    return passages.values()


def _margin(thresholds: list[Threshold]) -> Expression:
    """Return an expression for how far inside its label's nearest bound a translation lies."""
    cases = []
    for threshold in thresholds:
        gaps = []
        for limit in threshold.limits:
            score = F(limit.score)
            gaps.append(score - limit.value if limit.lookup == "gte" else limit.value - score)
        nearest = Least(*gaps) if len(gaps) > 1 else gaps[0]
        cases.append(When(label=threshold.label, then=nearest))
    return Coalesce(Case(*cases, default=Value(0.0), output_field=FloatField()), Value(0.0))


def fetch_sets(sets: Sequence[Sequence[int]]) -> list[list[Translation]]:
    """Return the sets with a translation in place of each ID."""
    rows = Translation.objects.select_related("passage").in_bulk([pk for found in sets for pk in found])
    return [[rows[pk] for pk in found] for found in sets]


def choose(
    collection: Collection,
    translations: QuerySet[Translation],
    labels: Sequence[str] = (),
    first: int | None = None,
) -> list[Translation]:
    """Return the translations to act on: all, or those in matched sets of `labels`, or the `first` few."""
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
