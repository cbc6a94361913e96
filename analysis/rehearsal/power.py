"""Power by rehearsal: how often the plan's own tests are significant in simulated studies."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, inf

import numpy as np

from analysis.errors import InputError
from analysis.rehearsal.assumptions import LARGEST_GROUP, Settings
from analysis.rehearsal.curves import Needed, PowerCurve
from analysis.rehearsal.generator import Generator
from analysis.rehearsal.pool import Pool, Recruiter
from analysis.results.comparisons import Prepared
from analysis.results.findings import adjust, run_comparisons
from analysis.statistics.samples import Mask

SIZES = (5, 10, 15, 20, 30, 45, 60, 80, 110, 150, 200, 300, 450, 700, 1000, 1400, LARGEST_GROUP)
SHORTEST_CURVE = 60
# Every size is tried this often before any is dropped.
SCOUTS = 40
# The curve is followed until every test that can gets this far past the target, on the way to certainty.
OVERSHOOT = 0.5
EXTRA_AT_ANSWER = 4
# The share of a time limit that goes to the curves.
CURVE_DONE = 0.75
# Testing many studies at once is faster, but holds up a round. A round should take at most this many
# seconds, and this share of a time limit.
LONGEST_WAIT = 2
WAIT_SHARE = 0.1


@dataclass
class Rehearsal:
    settings: Settings
    curves: list[PowerCurve]
    kept: dict[str, float]
    # The fewest rehearsals behind a point of a curve. Below `settings.rehearsals` if time ran out.
    rehearsals: int

    @property
    def deciding(self) -> list[PowerCurve]:
        """The tests that the study should be large enough for."""
        main = [curve for curve in self.curves if not curve.truth.follows_up]
        return [curve for curve in main if curve.truth.comparison.role == "primary"] or main

    def needed(self, curve: PowerCurve) -> Needed | None:
        return curve.planned.needed(self.settings.target / 100)


class Family:
    """Comparisons that are corrected together, and so are rehearsed together."""

    def __init__(
        self, pool: Pool, comparisons: Sequence[Prepared], curves: list[PowerCurve], settings: Settings
    ) -> None:
        self.pool, self.comparisons, self.curves, self.settings = pool, comparisons, curves, settings
        self.done: Counter[int] = Counter()
        self._recruiters: dict[int, Recruiter] = {}
        # By size, studies that are tested but not yet counted. Each has a pair of verdicts for each curve.
        self._tested: defaultdict[int, deque[Mask]] = defaultdict(deque)
        self.sizes: list[int] = []
        self._follow([max(settings.sizes.values())] if settings.sizes else list(SIZES))

    def rehearse(self, size: int, ahead: int) -> None:
        """Count one more study of this size. If none is waiting, test up to `ahead` of them at once."""
        tested = self._tested[size]
        if not tested:
            tested.extend(self._test(size, min(ahead, self._likely_wanted(size))))
        for curve, (planned, uncorrected) in zip(self.curves, tested.popleft().tolist(), strict=True):
            curve.add(size, planned, uncorrected)
        self.done[size] += 1

    def _likely_wanted(self, size: int) -> int:
        """Return how many more studies of this size are likely to be counted."""
        done, rehearsals = self.done[size], self.settings.rehearsals
        if not self.settings.sizes and done < SCOUTS:
            return SCOUTS - done
        return rehearsals - done % rehearsals

    def _test(self, size: int, most: int) -> Mask:
        """Return, by study and then by curve, whether the test is significant as planned and uncorrected."""
        if size not in self._recruiters:
            sizes = self.settings.sizes or dict.fromkeys(self.pool.groups, size)
            self._recruiters[size] = Recruiter(self.pool, sizes, self.settings.rehearsals)
        studies = self._recruiters[size].studies(most)
        batches = [batch for each in self.comparisons for batch in each.run_studies(studies).values()]
        ps = np.column_stack([batch.p for batch in batches])
        adjusted, _ = adjust([curve.truth for curve in self.curves], ps)
        alphas = np.array([curve.truth.comparison.alpha for curve in self.curves])
        return np.stack([adjusted < alphas, ps < alphas], axis=-1)

    def review_sizes(self) -> None:
        """Follow the curve only as far as a test that comes near the target needs."""
        target = self.settings.target / 100
        near_target, past_target = target * target, target + OVERSHOOT * (1 - target)
        last = SHORTEST_CURVE
        for curve in self.curves:
            if curve.planned.needed(near_target):
                end = curve.planned.needed(past_target)
                last = max(last, end.size if end else LARGEST_GROUP)
        self._follow([size for before, size in pairwise((0, *SIZES)) if before < last])

    def sizes_to_sharpen(self) -> list[int]:
        """Return the size of each study to rehearse in one extra round.

        These are the sizes at which a test meets the target. If they are few, each is listed several times,
        so that a round has up to `EXTRA_AT_ANSWER` studies.
        """
        sizes = set()
        for curve in self.curves:
            for tally in (curve.planned, curve.uncorrected):
                if needed := tally.needed(self.settings.target / 100):
                    sizes.add(needed.size)
        if not sizes:
            return []
        repeats = max(1, EXTRA_AT_ANSWER // len(sizes))
        return sorted(sizes) * repeats

    def _follow(self, sizes: list[int]) -> None:
        self.sizes = sizes
        for curve in self.curves:
            curve.sizes = sizes


class Clock:
    """Shares out a time limit, and judges how many rounds to work ahead without overrunning it."""

    def __init__(self, seconds: float, tick: Callable[[], object]) -> None:
        self.seconds, self.tick = seconds, tick
        self.start = time.monotonic()
        self.ahead = 1

    def rounds(self, most: int, share: float = 1, fewest: int = 0) -> Iterator[int]:
        """Count from 1 to `most`, or until `share` of the time is spent and `fewest` rounds are done."""
        began = time.monotonic()
        wait = min(LONGEST_WAIT, WAIT_SHARE * self.seconds)
        for number in range(1, most + 1):
            yield number
            self.tick()
            now = time.monotonic()
            spent = (now - self.start) / self.seconds
            if spent > share and number >= fewest:
                return
            if spent > 1:
                raise InputError(
                    f"This plan is too slow to rehearse in {self.seconds:g} seconds. Give one number of "
                    "people per group, or use the power command, which has no time limit."
                )
            # A coarse clock can show that no time has passed.
            self.ahead = ceil(wait * number / max(now - began, 0.001))


def rehearse(
    generator: Generator, settings: Settings, seconds: float = inf, tick: Callable[[], object] = lambda: None
) -> Rehearsal:
    """Rehearse at the sizes in the settings or, with none, over a range. `tick` is called once a round."""
    clock = Clock(seconds, tick)
    if not generator.plan.comparisons:
        raise InputError("The analysis plan has no comparison to rehearse. Add one on the study's Plan tab.")
    pool = Pool(generator, settings.seed)
    curves = [PowerCurve(truth) for truth in run_comparisons(pool.comparisons, np.flatnonzero(pool.analyzed))]
    families = _families(pool, curves, settings)
    _trace_curves(families, settings, clock)
    done = min(family.done[size] for family in families for size in family.sizes)
    if not settings.sizes:
        _sharpen_answers(families, settings, clock)
    return Rehearsal(settings, curves, pool.kept, done)


def _families(pool: Pool, curves: list[PowerCurve], settings: Settings) -> list[Family]:
    comparisons = defaultdict(list)
    curves_by_family: dict[str, list[PowerCurve]] = defaultdict(list)
    for prepared in pool.comparisons:
        own = [curve for curve in curves if curve.truth.prepared is prepared]
        # Pairs that follow up an overall test are rehearsed with it.
        name = own[0].truth.family
        comparisons[name].append(prepared)
        curves_by_family[name] += own
    return [Family(pool, comparisons[name], curves_by_family[name], settings) for name in comparisons]


def _trace_curves(families: list[Family], settings: Settings, clock: Clock) -> None:
    """Rehearse each family once a round at each of its sizes, dropping sizes that are not needed."""
    share = 1 if settings.sizes else CURVE_DONE
    for number in clock.rounds(settings.rehearsals, share, fewest=SCOUTS):
        for family in families:
            for size in family.sizes:
                # A size that has become useful again catches up.
                while family.done[size] < number:
                    family.rehearse(size, clock.ahead)
            if not settings.sizes and number % SCOUTS == 0 and number <= settings.rehearsals / 2:
                family.review_sizes()


def _sharpen_answers(families: list[Family], settings: Settings, clock: Clock) -> None:
    """Rehearse some more at the sizes that meet the target, to narrow their margins."""
    answers = [(family, size) for family in families for size in family.sizes_to_sharpen()]
    if not answers:
        return
    for _ in clock.rounds(settings.rehearsals):
        for family, size in answers:
            family.rehearse(size, clock.ahead)
