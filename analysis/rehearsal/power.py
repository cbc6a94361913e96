"""Power by rehearsal: how often the plan's own tests are significant in simulated studies."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from analysis.comparisons import Prepared
from analysis.errors import InputError
from analysis.findings import run_comparisons
from analysis.rehearsal.assumptions import LARGEST_GROUP, Settings
from analysis.rehearsal.curves import Curve, Needed
from analysis.rehearsal.generator import Generator
from analysis.rehearsal.pool import Pool

SIZES = (5, 10, 15, 20, 30, 45, 60, 80, 110, 150, 200, 300, 450, 700, 1000, 1400, LARGEST_GROUP)
SHORTEST_CURVE = 110
SCOUTS = 40
# The curve is followed until every test that can gets this far past the target, on the way to certainty.
OVERSHOOT = 0.5
EXTRA_AT_ANSWER = 4
# Shares of a time limit by which scouting, and then the curve, are done.
SCOUTING_DONE, CURVE_DONE = 0.25, 0.75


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

    def needed_uncorrected(self, curve: Curve) -> Needed | None:
        return curve.uncorrected.needed(self.settings.target / 100)


class Family:
    """Comparisons that are corrected together, and so are rehearsed together."""

    def __init__(self, pool: Pool, comparisons: Sequence[Prepared], curves: list[Curve], batch: int) -> None:
        self.pool, self.comparisons, self.curves, self.batch = pool, comparisons, curves, batch
        self.runs: dict[int, Iterator[None]] = {}

    def rehearse(self, size: int, sizes: Mapping[str, int] | None = None) -> None:
        if size not in self.runs:
            self.runs[size] = self._run(size, sizes or dict.fromkeys(self.pool.groups, size))
        next(self.runs[size])

    def _run(self, size: int, sizes: Mapping[str, int]) -> Iterator[None]:
        for rows in self.pool.studies(sizes, self.batch):
            for curve, finding in zip(self.curves, run_comparisons(self.comparisons, rows), strict=True):
                curve.add(size, finding)
            yield

    def useful_sizes(self, target: float) -> list[int]:
        ends = [
            (curve.planned.needed(target + OVERSHOOT * (1 - target)) or Needed(LARGEST_GROUP, 0)).size
            for curve in self.curves
            if curve.planned.needed(target * target)
        ]
        last = max(ends, default=SHORTEST_CURVE)
        return [size for before, size in zip((0, *SIZES), SIZES, strict=False) if before < last]

    def answers(self, target: float) -> set[int]:
        tallies = (tally for curve in self.curves for tally in (curve.planned, curve.uncorrected))
        return {needed.size for tally in tallies if (needed := tally.needed(target))}


def rehearse(
    generator: Generator, settings: Settings, seconds: float = inf, tick: Callable[[], object] = lambda: None
) -> Rehearsal:
    """At the sizes in the settings or, with none, over a range of them. `tick` is called once a round."""
    start = time.monotonic()
    if not generator.plan.comparisons:
        raise InputError("The analysis plan has no comparison to rehearse. Add one on the study's Plan tab.")
    pool = Pool(generator, settings.seed)
    families, curves = _families(pool, settings.rehearsals)

    def rounds(count: int, jobs: Sequence[tuple[Family, int]], share: float) -> int:
        for done in range(1, count + 1):
            for family, size in jobs:
                family.rehearse(size, settings.sizes)
            tick()
            if time.monotonic() - start > share * seconds:
                return done
        return count

    if settings.sizes:
        jobs = [(family, max(settings.sizes.values())) for family in families]
        return Rehearsal(settings, curves, pool.kept, rounds(settings.rehearsals, jobs, 1))
    target = settings.target / 100
    done = rounds(SCOUTS, [(family, size) for family in families for size in SIZES], SCOUTING_DONE)
    jobs = [(family, size) for family in families for size in _keep_useful(family, target)]
    done += rounds(settings.rehearsals - done, jobs, CURVE_DONE)
    answers = [(family, family.answers(target)) for family in families]
    jobs = [
        (f, size)
        for f, sizes in answers
        for size in sorted(sizes) * max(1, EXTRA_AT_ANSWER // max(1, len(sizes)))
    ]
    rounds(settings.rehearsals, jobs, 1)
    return Rehearsal(settings, curves, pool.kept, done)


def _families(pool: Pool, batch: int) -> tuple[list[Family], list[Curve]]:
    curves = [Curve(truth) for truth in run_comparisons(pool.comparisons, np.flatnonzero(pool.analyzed))]
    members = defaultdict(list)
    for prepared in pool.comparisons:
        members[next(c.truth.family for c in curves if c.truth.prepared is prepared)].append(prepared)
    families = [
        Family(pool, each, [curve for curve in curves if curve.truth.prepared in each], batch)
        for each in members.values()
    ]
    return families, curves


def _keep_useful(family: Family, target: float) -> list[int]:
    """Forgets the scouts' few rehearsals at sizes that no test needs."""
    sizes = family.useful_sizes(target)
    for curve in family.curves:
        for tally in (curve.planned, curve.uncorrected):
            tally.points = {size: tally.points[size] for size in sizes}
    return sizes
