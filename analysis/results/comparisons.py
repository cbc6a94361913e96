"""A comparison's values as arrays, and its tests on any rows of them. Testing needs no pandas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analysis import statistics as st
from analysis.data.scores import Scorer, Trials
from analysis.data.strata import Floats, Mask, Rows
from analysis.spec.checks import fault_of
from analysis.spec.choosing import INDEPENDENT_TESTS, TABLE_TESTS, Setup, Side
from analysis.spec.plan import TESTS, Comparison

MOST_CATEGORIES = 30
Sides = tuple[int, ...]

OF_TWO: dict[str, Callable[..., st.Result]] = {
    "welch": st.welch_t,
    "student": st.student_t,
    "paired": st.paired_t,
    "mann_whitney": st.mann_whitney,
    "wilcoxon": st.wilcoxon,
    "mcnemar": st.mcnemar,
}
OF_MANY: dict[str, Callable[..., st.Result]] = {
    "welch_anova": st.welch_anova,
    "anova": st.anova,
    "repeated_anova": st.repeated_anova,
    "friedman": st.friedman,
    "cochran": st.cochran_q,
    "kruskal_wallis": st.kruskal_wallis,
}
FOLLOW_UPS = {
    "welch_anova": "welch",
    "anova": "student",
    "repeated_anova": "paired",
    "friedman": "wilcoxon",
    "cochran": "mcnemar",
}


@dataclass(frozen=True, eq=False)
class Prepared:
    setup: Setup
    # Why the plan cannot be carried out, whatever the data.
    fault: str
    # For each side, one entry a row: its value (NaN outside the side), and whether it should have one.
    values: list[Floats]
    expected: list[Mask]
    baseline: Floats | None
    trials: list[Trials]

    @property
    def comparison(self) -> Comparison:
        return self.setup.comparison

    @property
    def names(self) -> list[str]:
        return [side.name for side in self.setup.sides]

    def run(self, rows: Rows) -> dict[Sides, st.Result]:
        """The test of all the sides together, where there is one, and then of each pair."""
        test, every = self.setup.test, tuple(range(len(self.values)))
        if self.fault:
            return {every: st.not_estimable(TESTS[test], f"the comparison {self.fault}")}
        samples = [values[rows] for values in self.values]
        if len(every) <= 2:
            return {every: self._test(test, every, samples, rows)}
        if self.comparison.pairs_only or test in OF_TWO or test == "equivalence":
            return self._pairs(samples, rows)
        return {every: self._test(test, every, samples, rows), **self._pairs(samples, rows)}

    def _pairs(self, samples: list[Floats], rows: Rows) -> dict[Sides, st.Result]:
        test, alpha = self.setup.test, self.comparison.alpha
        if test == "kruskal_wallis":
            return dict(st.dunn(samples, alpha=alpha).items())
        if test == "mixed":
            return dict(st.mixed_contrasts(*self._trials(rows), alpha=alpha).items())
        pairs = combinations(range(len(samples)), 2)
        return {pair: self._test(FOLLOW_UPS.get(test, test), pair, samples, rows) for pair in pairs}

    def _test(self, test: str, sides: Sides, all_samples: list[Floats], rows: Rows) -> st.Result:
        comparison, alpha = self.comparison, self.comparison.alpha
        samples = [all_samples[side] for side in sides]
        if comparison.kind == "value" and test == "wilcoxon":
            return st.wilcoxon(samples[0], np.full(len(rows), comparison.value), alpha=alpha)
        if test in OF_TWO:
            return OF_TWO[test](*samples, alpha=alpha)
        if test in OF_MANY:
            return OF_MANY[test](samples, alpha=alpha)
        if test in TABLE_TESTS:
            return self._count_test(samples)
        if test == "one_sample":
            return st.one_sample_t(samples[0], comparison.value, alpha=alpha)
        if test == "equivalence":
            return st.equivalence(
                samples[0], samples[1], comparison.bound or 0, self.paired(sides), alpha=alpha
            )
        if test == "mixed":
            return st.mixed_model(*self._trials(rows), alpha=alpha)
        if self.baseline is not None:
            return st.ancova(samples, [self.baseline[rows]] * len(samples), alpha=alpha)
        return st.correlation(samples[0], samples[1], test, alpha=alpha)

    def _count_test(self, samples: list[Floats]) -> st.Result:
        categories, table = count_table(samples)
        if len(categories) > MOST_CATEGORIES:
            return st.not_estimable(TESTS[self.setup.test], f"the score takes over {MOST_CATEGORIES} values")
        return compare_counts(table, self.comparison.test, self.comparison.alpha)

    def _trials(self, rows: Rows) -> tuple[Floats, Rows, Rows, Rows, Sequence[int]]:
        parts = [trials.of(rows) for trials in self.trials]
        values, people, items = map(np.concatenate, zip(*parts, strict=True))
        side = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
        return values, side, people, items, range(len(parts))

    def paired(self, sides: Sides) -> bool:
        """Whether the test takes only those who have a value on every one of these sides."""
        if self.setup.test == "equivalence":
            return self.setup.overlap(sides) != "independent"
        return self.setup.test not in (*INDEPENDENT_TESTS, "mixed")

    def ignores_pairing(self, sides: Sides) -> bool:
        return self.setup.test in INDEPENDENT_TESTS and self.setup.overlap(sides) != "independent"

    def used(self, sides: Sides) -> Mask:
        present = ~np.isnan([self.values[side] for side in sides])
        used = present.sum(axis=0) >= (len(sides) if self.paired(sides) else 1)
        return used if self.baseline is None else used & ~np.isnan(self.baseline)


def prepare(scorer: Scorer, comparison: Comparison) -> Prepared:
    setup = Setup(comparison, scorer.layouts)

    def values(side: Side) -> Floats:
        return np.where(scorer.in_groups(side.groups), scorer.values(side.score, (), side.conditions), np.nan)

    def expected(side: Side) -> Mask:
        # Those whose version lacks the question count as missing, so that they do not vanish unseen.
        return scorer.in_groups(layout.group.key for layout in scorer.layouts if side.cells(layout))

    return Prepared(
        setup,
        fault_of(comparison, scorer.plan, scorer.layouts),
        [values(side) for side in setup.sides],
        [expected(side) for side in setup.sides],
        scorer.values(comparison.baseline) if comparison.baseline else None,
        [scorer.trials(s.score, s.groups, s.conditions) for s in setup.sides if setup.test == "mixed"],
    )


def count_table(samples: Sequence[Floats]) -> tuple[Floats, Rows]:
    """The values that occur, and how often each sample has each."""
    present = [np.round(sample[~np.isnan(sample)], 9) for sample in samples]
    categories = np.unique(np.concatenate(present))
    counts = [np.bincount(np.searchsorted(categories, each), minlength=len(categories)) for each in present]
    return categories, np.array(counts)


def compare_counts(table: Rows, test: str = "", alpha: float = 0.05) -> st.Result:
    """With no test named: chi-square, or Fisher's test where an expected count is too small for it."""
    if test == "fisher":
        return st.fisher(table, alpha=alpha)
    result = st.chi_square(table, alpha=alpha)
    return st.fisher(table, alpha=alpha) if result.note and not test else result
