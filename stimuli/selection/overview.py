"""What a collection holds, from one pass over its translations."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, Max, Min, QuerySet

from stimuli.models import HUMAN_SCORES, Collection, Translation

USUAL_SCALES = ((0, 1), (1, 5), (0, 5), (1, 7), (0, 6), (1, 10), (0, 10), (0, 100))


class Holdings(NamedTuple):
    systems: list[str]
    # The empty label counts those without one.
    labels: Counter[str]
    # The lowest and highest value of each human score that any translation has.
    ranges: dict[str, tuple[float, float]]

    @property
    def label_names(self) -> list[str]:
        return sorted(filter(None, self.labels))

    def scale(self, score: str) -> tuple[float, float]:
        """Return the ends of the score's scale: for raw scores, the first usual one that holds them all."""
        low, high = self.ranges[score]
        fitting = [(start, end) for start, end in USUAL_SCALES if start <= low and high <= end]
        return fitting[0] if fitting and not score.endswith("_z") else (low, high)

    def scores(self, z: bool) -> list[str]:
        """Return the names of the scores that it has in z or raw units, or else those in the other units."""
        wanted = [score for score in self.ranges if score.endswith("_z") == z]
        return wanted or list(self.ranges)

    @property
    def has_both_units(self) -> bool:
        return self.scores(z=True) != self.scores(z=False)


def translations_in(collection: Collection) -> QuerySet[Translation]:
    return Translation.objects.filter(passage__collection=collection)


def overview(collection: Collection) -> Holdings:
    extremes = [end(score) for score in HUMAN_SCORES for end in (Min, Max)]
    groups = (
        translations_in(collection).order_by().values_list("system", "label").annotate(Count("pk"), *extremes)
    )
    systems = set()
    labels: Counter[str] = Counter()
    seen: dict[str, list[float]] = {score: [] for score in HUMAN_SCORES}
    for system, label, count, *ends in groups:
        systems.add(system)
        labels[label] += count
        lows, highs = ends[::2], ends[1::2]
        for score, low, high in zip(HUMAN_SCORES, lows, highs, strict=True):
            if low is not None:
                seen[score] += [low, high]
    ranges = {score: (min(values), max(values)) for score, values in seen.items() if values}
    return Holdings(sorted(systems), labels, ranges)
