"""What a collection holds, from one pass over its translations."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, Max, Min, QuerySet

from stimuli.models import HUMAN_SCORES, Collection, Translation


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
        """Return the ends of the score's scale.

        Raw scores are taken to run from 0 to 100, unless they look like a short scale such as 1 to 5.
        """
        low, high = self.ranges[score]
        is_percentage = not score.endswith("_z") and low >= 0 and 10 < high <= 100
        return (0, 100) if is_percentage else (low, high)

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
