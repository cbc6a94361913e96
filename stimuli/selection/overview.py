"""What a collection holds, from one pass over its translations."""

from collections import Counter
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, QuerySet

from stimuli.models import HUMAN_SCORES, Collection, Translation


class Overview(NamedTuple):
    systems: list[str]
    # The empty label counts those without one.
    labels: Counter[str]
    # The lowest and highest value of each human score that any translation has.
    ranges: dict[str, tuple[float, float]]

    @property
    def label_names(self) -> list[str]:
        return sorted(filter(None, self.labels))

    def scale(self, score: str) -> tuple[float, float]:
        """Raw scores are taken to run from 0 to 100, unless they look like a short scale such as 1 to 5."""
        low, high = self.ranges[score]
        return (0, 100) if not score.endswith("_z") and low >= 0 and 10 < high <= 100 else (low, high)

    def scores(self, z: bool) -> list[str]:
        """Fluency and adequacy, or the one that there is, in the units asked for or else the other ones."""
        wanted = [score for score in self.ranges if score.endswith("_z") == z]
        return wanted or list(self.ranges)

    @property
    def has_both_units(self) -> bool:
        return self.scores(z=True) != self.scores(z=False)


def translations_in(collection: Collection) -> QuerySet[Translation]:
    return Translation.objects.filter(passage__collection=collection)


def overview(collection: Collection) -> Overview:
    extremes = {f"{end.__name__}_{score}": end(score) for score in HUMAN_SCORES for end in (Min, Max)}
    groups: Any = (
        translations_in(collection).order_by().values("system", "label").annotate(n=Count("*"), **extremes)
    )
    labels: Counter[str] = Counter()
    for group in groups:
        labels[group["label"]] += group["n"]
    ranges = {}
    for score in HUMAN_SCORES:
        if ends := [
            g[f"{end}_{score}"] for g in groups for end in ("Min", "Max") if g[f"Min_{score}"] is not None
        ]:
            ranges[score] = (min(ends), max(ends))
    return Overview(sorted({group["system"] for group in groups}), labels, ranges)
