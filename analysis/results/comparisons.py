"""A comparison's values as arrays, and its tests on any rows of them. Testing needs no pandas."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from analysis import statistics as st
from analysis.data.scores import Scorer, Trials
from analysis.data.strata import Floats, Mask, Rows
from analysis.spec.checks import fault_of
from analysis.spec.choosing import INDEPENDENT_TESTS, Setup, Side
from analysis.spec.plan import TESTS, Comparison
from analysis.statistics.anova import ancova_batch, anova_batch, repeated_anova_batch, welch_anova_batch
from analysis.statistics.association import correlation_batch
from analysis.statistics.batch import BatchResults, batch_of
from analysis.statistics.counts import chi_square_of_each
from analysis.statistics.means import (
    equivalence_batch,
    one_sample_t_batch,
    paired_t_batch,
    student_t_batch,
    welch_t_batch,
)
from analysis.statistics.paired_counts import cochran_q_batch, mcnemar_batch
from analysis.statistics.rank_groups import dunn_batches, friedman_batch, kruskal_wallis_batch
from analysis.statistics.rank_pairs import mann_whitney_batch, wilcoxon_batch

MOST_CATEGORIES = 30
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
        """Return the results for one study, whose participants are `rows`."""
        study = Studies(
            rows[np.newaxis], analyzed=np.ones(len(self.values[0]) if self.values else 0, dtype=bool)
        )
        return {sides: batch.result(0) for sides, batch in self.run_studies(study).items()}

    def run_studies(self, studies: Studies) -> dict[Sides, BatchResults]:
        """Return the test of all the sides together, where there is one, and then that of each pair."""
        test, every = self.setup.test, tuple(range(len(self.values)))
        if self.fault:
            result = st.not_estimable(TESTS[test], f"the comparison {self.fault}")
            return {every: batch_of([result] * len(studies.rows))}
        case = Case(self, studies, every, [studies.pick(values) for values in self.values])
        runner = RUNNERS[test]
        if len(every) <= 2:
            return {every: runner.run(case)}
        pairs = runner.pairs(case) if runner.pairs else _each_pair(test)(case)
        if self.comparison.pairs_only or runner.two_sides_only:
            return pairs
        return {every: runner.run(case), **pairs}

    def paired(self, sides: Sides) -> bool:
        """Whether the test takes only those who have a value on every one of these sides."""
        if self.setup.test == "equivalence":
            return self.setup.overlap(sides) != "independent"
        return self.setup.test not in (*INDEPENDENT_TESTS, "mixed")

    def ignores_pairing(self, sides: Sides) -> bool:
        return self.setup.test in INDEPENDENT_TESTS and self.setup.overlap(sides) != "independent"

    def used(self, sides: Sides) -> Mask:
        """Return, for each row, whether the test of these sides takes it."""
        present = ~np.isnan([self.values[side] for side in sides])
        used = present.sum(axis=0) >= (len(sides) if self.paired(sides) else 1)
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


class Runner(NamedTuple):
    run: Callable[[Case], BatchResults]
    # How the pairs among three or more sides are tested, if not by `run` on each.
    pairs: Callable[[Case], dict[Sides, BatchResults]] | None = None
    two_sides_only: bool = False


def _on_samples(test: Callable[[Sequence[Floats], float], BatchResults]) -> Callable[[Case], BatchResults]:
    return lambda case: test(case.samples, case.alpha)


def _each_pair(test: str) -> Callable[[Case], dict[Sides, BatchResults]]:
    def run(case: Case) -> dict[Sides, BatchResults]:
        return {
            (i, j): RUNNERS[test].run(replace(case, sides=(i, j), samples=[case.samples[i], case.samples[j]]))
            for i, j in combinations(case.sides, 2)
        }

    return run


def _one_sample(case: Case) -> BatchResults:
    return one_sample_t_batch(case.samples, case.comparison.value, case.alpha)


def _wilcoxon(case: Case) -> BatchResults:
    if case.comparison.kind != "value":
        return wilcoxon_batch(case.samples, case.alpha)
    (sample,) = case.samples
    return wilcoxon_batch([sample, np.full_like(sample, case.comparison.value)], case.alpha)


def _equivalence(case: Case) -> BatchResults:
    bound, paired = case.comparison.bound or 0, case.prepared.paired(case.sides)
    return equivalence_batch(case.samples, bound, paired, case.alpha)


def _ancova(case: Case) -> BatchResults:
    assert case.prepared.baseline is not None, "a plan without one has a fault"
    baseline = case.studies.pick(case.prepared.baseline)
    return ancova_batch(case.samples, [baseline] * len(case.samples), case.alpha)


def _correlation(case: Case) -> BatchResults:
    return correlation_batch(case.samples, case.prepared.setup.test, case.alpha)


def _dunn(case: Case) -> dict[Sides, BatchResults]:
    return dict(dunn_batches(case.samples, case.alpha).items())


def _counts(case: Case) -> BatchResults:
    tables = [count_table(samples)[1] for samples in zip(*case.samples, strict=True)]
    usable = {study: table for study, table in enumerate(tables) if table.shape[1] <= MOST_CATEGORIES}
    results = _compare_tables(list(usable.values()), case.comparison.test, case.alpha)
    by_study = dict(zip(usable, results, strict=True))
    title = TESTS[case.prepared.setup.test]
    too_many = st.not_estimable(title, f"the score takes over {MOST_CATEGORIES} values")
    return batch_of([by_study.get(study, too_many) for study in range(len(tables))])


def _mixed(case: Case) -> BatchResults:
    return batch_of([st.mixed_model(*trials, alpha=case.alpha) for trials in _trials(case)])


def _mixed_pairs(case: Case) -> dict[Sides, BatchResults]:
    fits = [st.mixed_contrasts(*trials, alpha=case.alpha) for trials in _trials(case)]
    return {pair: batch_of([fit[pair] for fit in fits]) for pair in fits[0]}


def _trials(case: Case) -> Iterator[tuple[Floats, Rows, Rows, Rows, Sides]]:
    """Yield a mixed model's arguments for each study: values, sides, people, items and the sides' order."""
    for recruited in case.studies.rows:
        rows = recruited[case.studies.analyzed[recruited]]
        parts = [trials.of(rows) for trials in case.prepared.trials]
        values, people, items = map(np.concatenate, zip(*parts, strict=True))
        side = np.repeat(case.sides, [len(part.values) for part in parts])
        yield values, side, people, items, case.sides


RUNNERS = {
    "welch": Runner(_on_samples(welch_t_batch), two_sides_only=True),
    "student": Runner(_on_samples(student_t_batch), two_sides_only=True),
    "paired": Runner(_on_samples(paired_t_batch), two_sides_only=True),
    "one_sample": Runner(_one_sample),
    "ancova": Runner(_ancova),
    "welch_anova": Runner(_on_samples(welch_anova_batch), _each_pair("welch")),
    "anova": Runner(_on_samples(anova_batch), _each_pair("student")),
    "repeated_anova": Runner(_on_samples(repeated_anova_batch), _each_pair("paired")),
    "mann_whitney": Runner(_on_samples(mann_whitney_batch), two_sides_only=True),
    "wilcoxon": Runner(_wilcoxon, two_sides_only=True),
    "kruskal_wallis": Runner(_on_samples(kruskal_wallis_batch), _dunn),
    "friedman": Runner(_on_samples(friedman_batch), _each_pair("wilcoxon")),
    "chi_square": Runner(_counts),
    "fisher": Runner(_counts),
    "mcnemar": Runner(_on_samples(mcnemar_batch), two_sides_only=True),
    "cochran": Runner(_on_samples(cochran_q_batch), _each_pair("mcnemar")),
    "pearson": Runner(_correlation),
    "spearman": Runner(_correlation),
    "equivalence": Runner(_equivalence, two_sides_only=True),
    "mixed": Runner(_mixed, _mixed_pairs),
}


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
    return _compare_tables([table], test, alpha)[0]


def _compare_tables(tables: Sequence[Rows], test: str, alpha: float) -> list[st.Result]:
    if test == "fisher":
        return [st.fisher(table, alpha=alpha) for table in tables]
    results = chi_square_of_each(tables, alpha)
    if test:
        return results
    return [
        st.fisher(table, alpha=alpha) if result.note else result
        for table, result in zip(tables, results, strict=True)
    ]
