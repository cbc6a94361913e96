"""A study in a batch gets the result that it gets alone, and that SciPy gives for its values."""

from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from analysis import statistics as st
from analysis.statistics.anova import ancova_batch, anova_batch, repeated_anova_batch, welch_anova_batch
from analysis.statistics.association import correlation_batch
from analysis.statistics.counts import chi_square_of_each
from analysis.statistics.means import (
    equivalence_batch,
    one_sample_t_batch,
    paired_t_batch,
    student_t_batch,
    welch_t_batch,
)
from analysis.statistics.paired_counts import cochran_q_batch, mcnemar_batch
from analysis.statistics.ranks.groups import dunn_batches, friedman_batch, kruskal_wallis_batch
from analysis.statistics.ranks.pairs import mann_whitney_batch, wilcoxon_batch

pytestmark = pytest.mark.filterwarnings("error")
ALPHA = 0.05
PEOPLE = 45

# The test of a batch, and of one study. Each is given three samples.
TESTS = {
    "student": (lambda s: student_t_batch(s[:2], ALPHA), lambda s: st.student_t(*s[:2])),
    "welch": (lambda s: welch_t_batch(s[:2], ALPHA), lambda s: st.welch_t(*s[:2])),
    "paired": (lambda s: paired_t_batch(s[:2], ALPHA), lambda s: st.paired_t(*s[:2])),
    "one sample": (lambda s: one_sample_t_batch(s[:1], 1, ALPHA), lambda s: st.one_sample_t(s[0], 1)),
    "TOST": (lambda s: equivalence_batch(s[:2], 1, False, ALPHA), lambda s: st.equivalence(*s[:2], 1)),
    "paired TOST": (
        lambda s: equivalence_batch(s[:2], 1, True, ALPHA),
        lambda s: st.equivalence(*s[:2], 1, True),
    ),
    "anova": (lambda s: anova_batch(s, ALPHA), st.anova),
    "welch anova": (lambda s: welch_anova_batch(s, ALPHA), st.welch_anova),
    "repeated anova": (lambda s: repeated_anova_batch(s, ALPHA), st.repeated_anova),
    "ancova": (lambda s: ancova_batch(s[:2], s[1:], ALPHA), lambda s: st.ancova(s[:2], s[1:])),
    "mann-whitney": (lambda s: mann_whitney_batch(s[:2], ALPHA), lambda s: st.mann_whitney(*s[:2])),
    "wilcoxon": (lambda s: wilcoxon_batch(s[:2], ALPHA), lambda s: st.wilcoxon(*s[:2])),
    "kruskal-wallis": (lambda s: kruskal_wallis_batch(s, ALPHA), st.kruskal_wallis),
    "dunn": (lambda s: dunn_batches(s, ALPHA)[0, 2], lambda s: st.dunn(s)[0, 2]),
    "friedman": (lambda s: friedman_batch(s, ALPHA), st.friedman),
    "friedman of two": (lambda s: friedman_batch(s[:2], ALPHA), lambda s: st.friedman(s[:2])),
    "mcnemar": (lambda s: mcnemar_batch(s[:2], ALPHA), lambda s: st.mcnemar(*s[:2])),
    "cochran": (lambda s: cochran_q_batch(s, ALPHA), st.cochran_q),
    "pearson": (lambda s: correlation_batch(s[:2], "pearson", ALPHA), lambda s: st.correlation(*s[:2])),
    "spearman": (
        lambda s: correlation_batch(s[:2], "spearman", ALPHA),
        lambda s: st.correlation(*s[:2], "spearman"),
    ),
}


def studies():
    """Return an array of studies by samples by people: every kind of data, with every kind of gap."""
    random, shape = np.random.default_rng(0), (3, PEOPLE)
    thirds = random.integers(1, 9, shape) / 3
    kinds = [
        random.normal(size=shape),
        random.normal(1e6, 1, shape),
        random.integers(1, 6, shape),
        random.integers(0, 2, shape),
        thirds - random.integers(1, 9, shape) / 3,
        np.full(shape, 3),
        thirds + 0.1 - thirds,
        thirds[0] + np.arange(3)[:, np.newaxis] / 3,
    ]
    found = []
    for values in kinds:
        for people, missing in (PEOPLE, 0), (PEOPLE, 0.1), (PEOPLE, 0.6), (7, 0), (4, 0.3), (1, 0), (0, 0):
            absent = (random.permutation(PEOPLE) >= people) | (random.random(shape) < missing)
            found.append(np.where(absent, np.nan, values))
    return np.array(found)


def assert_same(result, expected):
    assert (result.test, result.reason, result.note) == (expected.test, expected.reason, expected.note)
    assert numbers(result) == pytest.approx(numbers(expected), rel=1e-6, nan_ok=True)


def numbers(result):
    interval = astuple(result.difference)[1:4] if result.difference else ()
    return result.n, result.statistic, result.df, result.df2, result.p, *interval


@pytest.mark.parametrize("name", TESTS)
def test_a_study_in_a_batch_gets_the_result_that_it_gets_alone(name):
    batched, single = TESTS[name]
    data = studies()
    batch = batched(list(data.swapaxes(0, 1)))
    assert 0 < np.isnan(batch.p).sum() < len(data)
    for index, study in enumerate(data):
        alone = single(list(study[:, ~np.isnan(study).all(axis=0)]))
        assert_same(batch.result(index), alone)
        assert batch.p[index] == pytest.approx(alone.p, rel=1e-6, nan_ok=True)
        assert np.isnan(batch.p[index]) != alone.estimable


SCIPY = {
    "student": lambda s, **how: stats.ttest_ind(*s[:2], **how),
    "welch": lambda s, **how: stats.ttest_ind(*s[:2], equal_var=False, **how),
    "paired": lambda s, **how: stats.ttest_rel(*s[:2], **how),
    "one sample": lambda s, **how: stats.ttest_1samp(s[0], 1, **how),
    "anova": lambda s, **how: stats.f_oneway(*s, **how),
    "welch anova": lambda s, **how: stats.f_oneway(*s, equal_var=False, **how),
    "mann-whitney": lambda s, **how: stats.mannwhitneyu(*s[:2], method="asymptotic", **how),
    "wilcoxon": lambda s, **how: stats.wilcoxon(*s[:2], correction=True, method="asymptotic", **how),
    "kruskal-wallis": lambda s, **how: stats.kruskal(*s, **how),
    "friedman": lambda s, **how: stats.friedmanchisquare(*s, **how),
}


@pytest.mark.parametrize("name", SCIPY)
def test_a_batch_with_gaps_gets_the_p_values_of_scipy_omitting_them_study_by_study(name):
    random = np.random.default_rng(1)
    samples = random.integers(0, 5, (3, 40, 60)).astype(float)
    samples[random.random(samples.shape) < 0.03] = np.nan
    expected = SCIPY[name](samples, axis=-1, nan_policy="omit").pvalue
    assert TESTS[name][0](list(samples)).p == pytest.approx(expected)


def test_tables_of_different_shapes_are_tested_together():
    tables = np.random.default_rng(2).poisson(0.7, (60, 3, 3)) * 4
    for table, result in zip(tables, chi_square_of_each(list(tables), ALPHA), strict=True):
        assert_same(result, st.chi_square(table))


@pytest.mark.parametrize("correct", [st.holm, st.bonferroni])
def test_each_row_of_p_values_is_corrected_as_its_own_family(correct):
    random = np.random.default_rng(3)
    ps = np.where(random.random((40, 4)) < 0.4, np.nan, random.random((40, 4)) / 3)
    for row, corrected in zip(ps, correct(ps), strict=True):
        estimable = ~np.isnan(row)
        assert corrected[estimable] == pytest.approx(correct(row[estimable]))
        assert np.isnan(corrected[~estimable]).all()
