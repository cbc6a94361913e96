"""Power by rehearsal: how often the plan's own tests are significant in simulated studies."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from analysis.data.strata import Rows
from analysis.errors import InputError
from analysis.rehearsal.assumptions import LARGEST_GROUP, Settings
from analysis.rehearsal.curves import Curve, Needed
from analysis.rehearsal.generator import Generator
from analysis.rehearsal.pool import Pool
from analysis.results.comparisons import Prepared
from analysis.results.findings import run_comparisons

SIZES = (5, 10, 15, 20, 30, 45, 60, 80, 110, 150, 200, 300, 450, 700, 1000, 1400, LARGEST_GROUP)
SHORTEST_CURVE = 60
# Every size is tried this often before any is dropped.
SCOUTS = 40
# The curve is followed until every test that can gets this far past the target, on the way to certainty.
OVERSHOOT = 0.5
EXTRA_AT_ANSWER = 4
# The share of a time limit that goes to the curves.
CURVE_DONE = 0.75


@dataclass
class Rehearsal:
    settings: Settings
    curves: list[Curve]
    kept: dict[str, float]
    # The fewest rehearsals behind a point of a curve. Below `settings.rehearsals` if time ran out.
    rehearsals: int

    @property
    def deciding(self) -> list[Curve]:
        """The tests that the study should be large enough for."""
        main = [curve for curve in self.curves if not curve.truth.follows_up]
        return [curve for curve in main if curve.truth.comparison.role == "primary"] or main

    def needed(self, curve: Curve) -> Needed | None:
        return curve.planned.needed(self.settings.target / 100)


class Family:
    """Comparisons that are corrected together, and so are rehearsed together."""

    def __init__(
        self, pool: Pool, comparisons: Sequence[Prepared], curves: list[Curve], settings: Settings
    ) -> None:
        self.pool, self.comparisons, self.curves, self.settings = pool, comparisons, curves, settings
        self.done: Counter[int] = Counter()
        self._studies: dict[int, Iterator[Rows]] = {}
        self.sizes: list[int] = []
        self._follow([max(settings.sizes.values())] if settings.sizes else list(SIZES))

    def rehearse(self, size: int) -> None:
        if size not in self._studies:
            sizes = self.settings.sizes or dict.fromkeys(self.pool.groups, size)
            self._studies[size] = self.pool.studies(sizes, self.settings.rehearsals)
        findings = run_comparisons(self.comparisons, next(self._studies[size]))
        for curve, finding in zip(self.curves, findings, strict=True):
            curve.add(size, finding)
        self.done[size] += 1

    def review_sizes(self) -> None:
        """Follows the curve only as far as a test that comes near the target needs."""
        target = self.settings.target / 100
        ends = [
            (curve.planned.needed(target + OVERSHOOT * (1 - target)) or Needed(LARGEST_GROUP, 0)).size
            for curve in self.curves
            if curve.planned.needed(target * target)
        ]
        last = max([SHORTEST_CURVE, *ends])
        self._follow([size for before, size in pairwise((0, *SIZES)) if before < last])

    def answers(self) -> list[int]:
        """The sizes that meet the target, repeated to share out the extra rehearsals."""
        tallies = (tally for curve in self.curves for tally in (curve.planned, curve.uncorrected))
        sizes = {needed.size for tally in tallies if (needed := tally.needed(self.settings.target / 100))}
        return sorted(sizes) * max(1, EXTRA_AT_ANSWER // max(1, len(sizes)))

    def _follow(self, sizes: list[int]) -> None:
        self.sizes = sizes
        for curve in self.curves:
            curve.sizes = sizes


def rehearse(
    generator: Generator, settings: Settings, seconds: float = inf, tick: Callable[[], object] = lambda: None
) -> Rehearsal:
    """At the sizes in the settings or, with none, over a range of them. `tick` is called once a round."""
    start = time.monotonic()
    if not generator.plan.comparisons:
        raise InputError("The analysis plan has no comparison to rehearse. Add one on the study's Plan tab.")
    pool = Pool(generator, settings.seed)
    families, curves = _families(pool, settings)

    def rounds(share: float, fewest: int = 0) -> Iterator[int]:
        for number in range(1, settings.rehearsals + 1):
            yield number
            tick()
            spent = (time.monotonic() - start) / seconds
            if spent > share and number >= fewest:
                return
            if spent > 1:
                raise InputError(
                    f"This plan is too slow to rehearse in {seconds:g} seconds. Give one number of people "
                    "per group, or use the power command, which has no time limit."
                )

    for number in rounds(1 if settings.sizes else CURVE_DONE, SCOUTS):
        for family in families:
            for size in family.sizes:
                # A size that has become useful again catches up.
                while family.done[size] < number:
                    family.rehearse(size)
            if not settings.sizes and number % SCOUTS == 0 and number <= settings.rehearsals / 2:
                family.review_sizes()
    done = min(family.done[size] for family in families for size in family.sizes)
    if (
        answers := []
        if settings.sizes
        else [(family, size) for family in families for size in family.answers()]
    ):
        for _ in rounds(1):
            for family, size in answers:
                family.rehearse(size)
    return Rehearsal(settings, curves, pool.kept, done)


def _families(pool: Pool, settings: Settings) -> tuple[list[Family], list[Curve]]:
    curves = [Curve(truth) for truth in run_comparisons(pool.comparisons, np.flatnonzero(pool.analyzed))]
    members = defaultdict(list)
    for prepared in pool.comparisons:
        members[next(c.truth.family for c in curves if c.truth.prepared is prepared)].append(prepared)
    families = [
        Family(pool, each, [curve for curve in curves if curve.truth.prepared in each], settings)
        for each in members.values()
    ]
    return families, curves
