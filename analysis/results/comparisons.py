"""A comparison's values as arrays, and its tests on any rows of them. Testing needs no pandas."""

from dataclasses import dataclass, replace
from itertools import combinations
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from analysis import statistics as st
from analysis.data.scores import Scorer, Trials
from analysis.data.strata import Rows
from analysis.spec.checks import fault_of
from analysis.spec.choosing import Overlap, Setup, Side
from analysis.spec.comparison_kinds import TESTS, Pairing, StatisticalTest
from analysis.spec.parts import Comparison
from analysis.statistics.batch import BatchResults, batch_of
from analysis.statistics.samples import Floats, Mask

# Some of a comparison's sides, by index.
Sides = tuple[int, ...]


class Studies(NamedTuple):
    """Many studies of one size."""

    # For each study, the rows of those who were recruited.
    rows: Rows
    # For every row that there is, whether it is analyzed.
    analyzed: Mask

    def pick(self, values: Floats) -> Floats:
        """Return each participant's entry of `values`, or NaN if they are not analyzed."""
        return np.where(self.analyzed, values, np.nan).take(self.rows)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A comparison with every participant's values, ready to be tested on any sample of them."""

    setup: Setup
    # Why the plan cannot be carried out, whatever the data.
    fault: str
    # For each side, one entry a row: its value (NaN outside the side), and whether it should have one.
    values: list[Floats]
    expected: list[Mask]
    baseline: Floats | None
    # For each side, if the test takes single trials.
    trials: list[Trials]

    @property
    def comparison(self) -> Comparison:
        return self.setup.comparison

    @property
    def test(self) -> StatisticalTest:
        return self.setup.test

    @property
    def names(self) -> list[str]:
        return [side.name for side in self.setup.sides]

    def run(self, rows: Rows) -> dict[Sides, st.Result]:
        """Return the results for one study, whose participants are `rows`."""
        everyone = np.ones(len(self.values[0]) if self.values else 0, dtype=bool)
        study = Studies(rows[np.newaxis], analyzed=everyone)
        return {sides: batch.result(0) for sides, batch in self.run_studies(study).items()}

    def run_studies(self, studies: Studies) -> dict[Sides, BatchResults]:
        """Return the test of all the sides together, where there is one, and then that of each pair."""
        every = tuple(range(len(self.values)))
        if self.fault:
            result = st.not_estimable(self.test.title, f"the comparison {self.fault}")
            return {every: batch_of([result] * len(studies.rows))}
        case = Case(self, studies, every, [studies.pick(values) for values in self.values])
        run = resolve_name(self.test.run)
        if len(every) <= 2:
            return {every: run(case)}
        pairs = _run_pairs(self.test, case)
        overall = pairs.pop(every, None)
        if self.comparison.pairs_only or self.test.two_sides_only:
            return pairs
        return {every: overall or run(case), **pairs}

    def is_paired(self, sides: Sides) -> bool:
        """Whether the test takes only those who have a value on every one of these sides."""
        if self.test.pairing == Pairing.AS_DESIGNED:
            return self.setup.overlap_of(sides) != Overlap.INDEPENDENT
        return self.test.pairing == Pairing.PAIRED

    def used(self, sides: Sides) -> Mask:
        """Return, for each row, whether the test of these sides takes it."""
        present = ~np.isnan([self.values[side] for side in sides])
        used = present.sum(axis=0) >= (len(sides) if self.is_paired(sides) else 1)
        return used if self.baseline is None else used & ~np.isnan(self.baseline)


@dataclass(frozen=True, eq=False)
class Case:
    """What a test runs on: some sides of a comparison, with a sample for each, in a batch of studies."""

    prepared: Prepared
    studies: Studies
    sides: Sides
    samples: list[Floats]

    @property
    def comparison(self) -> Comparison:
        return self.prepared.comparison

    @property
    def alpha(self) -> float:
        return self.comparison.alpha


def _run_pairs(test: StatisticalTest, case: Case) -> dict[Sides, BatchResults]:
    if test.run_pairs:
        return resolve_name(test.run_pairs)(case)
    run = resolve_name(TESTS[test.pair_test or test.name].run)
    return {
        (i, j): run(replace(case, sides=(i, j), samples=[case.samples[i], case.samples[j]]))
        for i, j in combinations(case.sides, 2)
    }


def prepare(scorer: Scorer, comparison: Comparison) -> Prepared:
    setup = Setup(comparison, scorer.layouts)

    def values(side: Side) -> Floats:
        return np.where(scorer.in_groups(side.groups), scorer.values(side.score, (), side.conditions), np.nan)

    def expected(side: Side) -> Mask:
        # Those whose version lacks the question count as missing, so that they do not vanish unseen.
        return scorer.in_groups(layout.group.key for layout in scorer.layouts if side.cells(layout))

    trials = []
    if setup.test.pairing == Pairing.BY_TRIAL:
        trials = [scorer.trials(side.score, side.groups, side.conditions) for side in setup.sides]
    return Prepared(
        setup,
        fault_of(comparison, scorer.plan, scorer.layouts),
        [values(side) for side in setup.sides],
        [expected(side) for side in setup.sides],
        scorer.values(comparison.baseline) if comparison.baseline else None,
        trials,
    )
