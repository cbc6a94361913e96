"""What more passages would buy. Everyone sees as many more, and the effect on a passage stays the same."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analysis.rehearsal.assumptions import Settings
from analysis.rehearsal.curves import PowerAtSize, PowerCurve, SignificantCounts
from analysis.rehearsal.models.quick import QuickModel, QuickStudies
from analysis.results.comparisons import Prepared
from analysis.results.findings import adjust

# How many times as many passages are tried. The later ones are only for a test that cannot do without.
LONGER = (1.5, 2, 3, 4, 6, 8)
LONGEST_BY_CHOICE = 2
# More passages are worth a mention if they leave at most this share of the people to recruit.
WORTHWHILE = 2 / 3
MOST_OPTIONS = 2
# A curve that levels off at the target gives no number to rely on. It must get this far on to certainty.
HEADROOM = 0.25
# A smaller effect is taken for none.
LEAST_EFFECT = 0.03


class Option(NamedTuple):
    """With so many passages and so many recruits a group, the test has this power."""

    passages: int
    size: int
    power: float


class Advice(NamedTuple):
    """With no options, even `LONGER[-1]` times the present passages fall short."""

    curve: PowerCurve
    present: int
    options: list[Option]


class Adviser:
    def __init__(
        self,
        models: Mapping[Prepared, QuickModel],
        curves: Sequence[PowerCurve],
        settings: Settings,
        sizes: Sequence[int],
    ) -> None:
        self._models, self._curves, self._settings, self._sizes = models, curves, settings, sizes
        self._target = settings.target / 100

    def advise(self, curve: PowerCurve) -> Advice | None:
        """Return advice if the test falls short of the target, or more passages would save many people."""
        model, effect = self._models.get(curve.truth.prepared), curve.truth.result.effect
        if not model or not model.prepared.test.has_slopes or not effect or abs(effect.value) < LEAST_EFFECT:
            return None
        present, needed = int(model.moments.passages.number), curve.planned.needed(self._target)
        options: list[Option] = []
        fewest = needed.size if needed else np.inf
        for longer in LONGER:
            if len(options) == MOST_OPTIONS or (needed and longer > LONGEST_BY_CHOICE):
                break
            passages = round(present * longer)
            option = self._option(curve, passages, passages / present)
            if option and option.size <= WORTHWHILE * fewest:
                options.append(option)
                fewest = option.size
        return Advice(curve, present, options) if options or not needed else None

    def _option(self, curve: PowerCurve, passages: int, longer: float) -> Option | None:
        tally, rehearsals = SignificantCounts(), self._settings.rehearsals
        for size in self._sizes:
            point = tally.points[size] = PowerAtSize(size, self._hits(curve, size, longer), rehearsals)
            if self._settings.sizes and point.power >= self._target:
                return Option(passages, size, point.power)
            if point.power >= self._target + HEADROOM * (1 - self._target):
                found = tally.needed(self._target)
                return Option(passages, found.size if found else size, self._target)
        return None

    def _hits(self, curve: PowerCurve, size: int, longer: float) -> int:
        """Others of its family that have no quick test count as not significant, to be on the safe side."""
        family = [each for each in self._curves if each.truth.family == curve.truth.family]
        by_comparison = defaultdict(list)
        for place, each in enumerate(family):
            by_comparison[each.truth.prepared].append(place)
        ps = np.ones((self._settings.rehearsals, len(family)))
        for prepared, places in by_comparison.items():
            if prepared in self._models:
                studies = QuickStudies(self._models[prepared], size, self._settings.seed, longer)
                contrasts = [family[place].truth.contrast for place in places]
                ps[:, places] = np.column_stack(studies.p_values(len(ps), contrasts))
        adjusted, _ = adjust([each.truth for each in family], ps)
        place = next(place for place, each in enumerate(family) if each is curve)
        return int(np.count_nonzero(adjusted[:, place] < curve.truth.comparison.alpha))
