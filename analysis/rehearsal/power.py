"""Power by rehearsal: how often the plan's own tests are significant in simulated studies."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from analysis.errors import InputError
from analysis.rehearsal.assumptions import LARGEST_GROUP, Assumption, Settings
from analysis.rehearsal.curves import Needed, PowerCurve
from analysis.rehearsal.generator import Generator
from analysis.rehearsal.models.passages import Advice, Adviser
from analysis.rehearsal.models.quick import QuickStudies
from analysis.rehearsal.pool import Pool, Recruiter, studies_at_once
from analysis.results.comparisons import Prepared, Studies
from analysis.results.findings import adjust
from analysis.statistics.samples import Floats, Mask

SIZES = (5, 10, 15, 20, 30, 45, 60, 80, 110, 150, 200, 300, 450, 700, 1000, 1400, LARGEST_GROUP)
SHORTEST_CURVE = 60
# Every size is tried this often before any is dropped.
SCOUTS = 40
# The curve is followed until every test that can gets this far past the target, on the way to certainty.
OVERSHOOT = 0.5
EXTRA_AT_ANSWER = 4
# Roughly how far the work has got, in percent, after the pool, the scouts and the curves.
POOLED, SCOUTED, TRACED = 5, 30, 80


@dataclass
class Rehearsal:
    settings: Settings
    curves: list[PowerCurve]
    kept: dict[str, float]
    assumptions: Sequence[Assumption]
    # The comparisons that were rehearsed by a quick test.
    quick: list[Prepared]
    advice: list[Advice] = field(default_factory=list)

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
        self._quick: dict[tuple[Prepared, int], QuickStudies] = {}
        # By size, studies that are tested but not yet counted. Each has a pair of verdicts for each curve.
        self._tested: defaultdict[int, deque[Mask]] = defaultdict(deque)
        self.sizes: list[int] = []
        self._follow(_sizes_to_try(settings))

    def rehearse(self, size: int) -> None:
        """Count one more study of this size. If none is waiting, test a batch of them."""
        tested = self._tested[size]
        if not tested:
            tested.extend(self._test(size, self._likely_wanted(size)))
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
        drawn = [each for each in self.comparisons if each not in self.pool.quick]
        p_values, count = {}, most
        if drawn:
            studies = self._recruit(size, most, drawn)
            p_values, count = {each: _p_values(each, studies) for each in drawn}, len(studies.rows)
        for each in self.comparisons:
            if each not in drawn:
                p_values[each] = self._quick_studies(each, size).p_values(count, each.contrasts)
        ps = np.column_stack([p for each in self.comparisons for p in p_values[each]])
        adjusted, _ = adjust([curve.truth for curve in self.curves], ps)
        alphas = np.array([curve.truth.comparison.alpha for curve in self.curves])
        return np.stack([adjusted < alphas, ps < alphas], axis=-1)

    def _recruit(self, size: int, most: int, comparisons: Sequence[Prepared]) -> Studies:
        if size not in self._recruiters:
            sizes = self.settings.sizes or dict.fromkeys(self.pool.groups, size)
            self._recruiters[size] = Recruiter(self.pool, sizes, self.settings.rehearsals)
        recruiter = self._recruiters[size]
        fitting = min(studies_at_once(each, sum(recruiter.counts)) for each in comparisons)
        return recruiter.studies(min(most, fitting))

    def _quick_studies(self, comparison: Prepared, size: int) -> QuickStudies:
        if (comparison, size) not in self._quick:
            self._quick[comparison, size] = QuickStudies(self.pool.quick[comparison], size, self.pool.seed)
        return self._quick[comparison, size]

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


def _sizes_to_try(settings: Settings) -> list[int]:
    return [max(settings.sizes.values())] if settings.sizes else list(SIZES)


def _p_values(comparison: Prepared, studies: Studies) -> list[Floats]:
    """Return only these, so that one comparison's samples are freed before the next is tested."""
    return [batch.p for batch in comparison.run_studies(studies)]


class Meter:
    """Turns how far each stage has got into whole percents of the run."""

    def __init__(self, advance: Callable[[int], object]) -> None:
        self.advance = advance
        self.percent = 0

    def reach(self, start: int, end: int, share: float) -> None:
        """Say that this share is done of the stage that runs from `start` to `end` percent."""
        percent = int(start + (end - start) * share)
        self.advance(percent - self.percent)
        self.percent = percent


def rehearse(
    generator: Generator, settings: Settings, advance: Callable[[int], object] = lambda percent: None
) -> Rehearsal:
    """Rehearse at the sizes in the settings or, with none, over a range.

    `advance` is called often, with the percents gained since its last call. They add up to 100.
    """
    if not generator.plan.comparisons:
        raise InputError("The analysis plan has no comparison to rehearse. Add one on the study's Plan tab.")
    meter = Meter(advance)
    pool = Pool(generator, settings)
    curves = [PowerCurve(truth) for truth in pool.truths()]
    families = _families(pool, curves, settings)
    _trace_curves(families, settings, meter)
    if not settings.sizes:
        _sharpen_answers(families, settings, meter)
    rehearsal = Rehearsal(settings, curves, pool.kept, generator.assumptions, list(pool.quick))
    adviser = Adviser(pool.quick, curves, settings, _sizes_to_try(settings))
    rehearsal.advice = [advice for curve in rehearsal.deciding if (advice := adviser.advise(curve))]
    meter.reach(0, 100, 1)
    return rehearsal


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


def _trace_curves(families: list[Family], settings: Settings, meter: Meter) -> None:
    """Rehearse each family once a round at each of its sizes, dropping sizes that are not needed."""
    for number in range(1, settings.rehearsals + 1):
        for family in families:
            for size in family.sizes:
                # A size that has become useful again catches up.
                while family.done[size] < number:
                    meter.reach(*_stage(settings, number - 1))
                    family.rehearse(size)
            if not settings.sizes and number % SCOUTS == 0 and number <= settings.rehearsals / 2:
                family.review_sizes()


def _stage(settings: Settings, rounds: int) -> tuple[int, int, float]:
    """Return the arguments of `Meter.reach` after so many rounds of tracing."""
    if settings.sizes:
        return POOLED, 100, rounds / settings.rehearsals
    if rounds < SCOUTS:
        return POOLED, SCOUTED, rounds / SCOUTS
    return SCOUTED, TRACED, (rounds - SCOUTS) / (settings.rehearsals - SCOUTS)


def _sharpen_answers(families: list[Family], settings: Settings, meter: Meter) -> None:
    """Rehearse some more at the sizes that meet the target, to narrow their margins."""
    answers = [(family, size) for family in families for size in family.sizes_to_sharpen()]
    for done in range(settings.rehearsals):
        for family, size in answers:
            meter.reach(TRACED, 100, done / settings.rehearsals)
            family.rehearse(size)
