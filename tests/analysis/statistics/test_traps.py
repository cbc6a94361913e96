"""Data on which a library call gives a wrong answer, a crash or a silent NaN."""

from math import isnan, nan

import numpy as np
import pytest
from scipy import stats

from analysis import statistics as st

THIRDS = np.arange(1, 13) / 3
VARIED = [1, 3, 2, 5, 4, 4]
TWO_SAMPLES = [st.student_t, st.welch_t, st.mann_whitney, st.paired_t, st.wilcoxon, st.correlation]
MANY_SAMPLES = [st.anova, st.welch_anova, st.kruskal_wallis, st.friedman, st.repeated_anova]
DEGENERATE = {
    "nobody": ([], []),
    "one participant": ([1.0], [2.0]),
    "one value in a group": ([1, nan, nan], [2, 3, 5]),
    "constant": ([3, 3, 3, 3], [3, 3, 3, 3]),
    "constant but for rounding": (THIRDS + 0.1 - THIRDS, [0.1] * 12),
}


def assert_not_estimable(result):
    assert result.reason
    assert not result.estimable
    assert isnan(result.p)
    assert result.effect is result.difference is None


@pytest.mark.parametrize("data", DEGENERATE)
def test_degenerate_data_is_not_estimable_by_any_test(data):
    a, b = DEGENERATE[data]
    results = [test(a, b) for test in TWO_SAMPLES] + [test([a, b]) for test in MANY_SAMPLES]
    results += [st.equivalence(a, b, 1), st.ancova([a, b], [b, a]), st.dunn([a, b])[0, 1], st.one_sample_t(a)]
    for result in results:
        assert_not_estimable(result)


@pytest.mark.parametrize("test", MANY_SAMPLES)
@pytest.mark.parametrize("groups", [[], [VARIED]])
def test_one_group_has_nothing_to_be_compared_with(test, groups):
    assert_not_estimable(test(groups))


def test_two_constant_groups_are_not_infinitely_significant():
    result = st.welch_t([2, 2, 2], [4, 4, 4])
    assert_not_estimable(result)
    assert [(group.n, group.mean) for group in result.groups] == [(3, 2), (3, 4)]


def test_a_constant_shift_in_thirds_is_not_estimable():
    assert_not_estimable(st.paired_t(THIRDS + 1 / 3, THIRDS))
    assert_not_estimable(st.repeated_anova([THIRDS, THIRDS + 1 / 3, THIRDS + 2 / 3]))
    assert_not_estimable(st.ancova([THIRDS + 1 / 3, THIRDS], [THIRDS, THIRDS]))
    assert_not_estimable(st.correlation(THIRDS + 1 / 3, THIRDS))


def test_one_constant_group_still_allows_a_welch_test():
    assert st.welch_t([3, 3, 3], VARIED).p == pytest.approx(stats.ttest_1samp(VARIED, 3).pvalue)


def test_rounding_breaks_no_tie():
    rng = np.random.default_rng(1)
    a, b, c = rng.integers(1, 9, (3, 40))
    assert st.wilcoxon(a / 3, b / 3).p == st.wilcoxon(a, b).p
    assert st.mann_whitney(a / 3 - c / 3, b / 3).p == st.mann_whitney(a - c, b).p
    assert st.friedman([a / 3 - c / 3, b / 3, c / 3]).p == st.friedman([a - c, b, c]).p


@pytest.mark.parametrize("test", [st.anova, st.kruskal_wallis, st.friedman])
def test_equal_groups_have_p_1_where_scipy_rounds_below_zero(test):
    for n in range(2, 25):
        values = np.arange(3 * n) % 3 / 3 + 7
        result = test([np.roll(values, shift) for shift in range(3)])
        assert (result.statistic, result.p) == (0, 1)


def test_an_anova_is_not_estimable_where_groups_hardly_vary_beside_their_means():
    assert_not_estimable(st.anova([[0, 1e-8, 2e-8], [100, 100 + 1e-8, 100 + 2e-8]]))


def test_friedmans_test_of_two_samples_is_the_sign_test_that_scipy_refuses():
    result = st.friedman([[2] * 7 + [0, 0, 1], [1] * 10])
    assert (result.statistic, result.n) == (pytest.approx((7 - 2) ** 2 / 9), 10)


def test_small_tied_samples_get_the_permutation_p():
    a, b = [5, 5, 4, 4, 3], [3, 3, 3, 2, 3]
    exact = stats.mannwhitneyu(a, b, method=stats.PermutationMethod()).pvalue
    assert st.mann_whitney(a, b).p == pytest.approx(exact)
    assert stats.mannwhitneyu(a, b).pvalue < 0.7 * exact


@pytest.mark.parametrize("test", [st.chi_square, st.fisher])
@pytest.mark.parametrize("table", [[[30, 0], [31, 0], [29, 0]], [[3, 4], [0, 0]], [[0, 0], [0, 0]], []])
def test_a_table_with_one_outcome_or_one_group_is_not_estimable(test, table):
    assert_not_estimable(test(table))


def test_an_empty_group_is_left_out_of_a_table():
    assert st.chi_square([[8, 2], [0, 0], [3, 7]]).p == st.chi_square([[8, 2], [3, 7]]).p


def test_a_large_fisher_test_is_repeatable_and_close_to_chi_square():
    table = [[210, 190, 200, 180], [190, 215, 190, 205], [200, 180, 230, 195]]
    first, second = st.fisher(table), st.fisher(table)
    assert first.p == second.p == pytest.approx(st.chi_square(table).p, abs=0.01)
    assert "random tables" in first.note


def test_equivalence_needs_a_bound():
    assert_not_estimable(st.equivalence(VARIED, VARIED, 0))


@pytest.mark.parametrize("n", [200, 50_000])
def test_a_huge_effect_has_an_interval_around_it(n):
    rng = np.random.default_rng(2)
    a, b = rng.normal(6, 1, n), rng.normal(0, 1, n)
    for result in st.welch_t(b, a), st.paired_t(a, b), st.anova([a, b]), st.chi_square([[n, 40], [60, n]]):
        effect = result.effect
        assert effect.low < effect.value < effect.high < effect.low + 0.3 * abs(effect.value)


def trials(people=6, items=4):
    person, item = np.divmod(np.arange(people * items), items)
    return np.random.default_rng(3).normal(size=len(item)), (person + item) % 2, person, item


def test_a_mixed_model_says_why_a_design_cannot_be_fitted():
    y, condition, person, item = trials()
    assert "more than one trial" in st.mixed_model(y, condition, np.arange(24), item).reason
    assert "only one item" in st.mixed_model(y, condition, person, condition).reason
    assert "exactly" in st.mixed_model(person + item / 3, condition, person, item).reason
    assert "do not vary" in st.mixed_model(condition / 3, condition, person, item).reason
    assert "fewer than two" in st.mixed_model(y, condition, person, item, [0, 7]).reason
    assert_not_estimable(st.mixed_model([], [], [], []))


def test_a_mixed_model_compares_the_named_levels_in_their_order():
    y, condition, person, item = trials()
    names = np.array(["a", "b"])[condition]
    forward, backward = (
        st.mixed_model(y, names, person, item),
        st.mixed_model(y, names, person, item, ["b", "a"]),
    )
    assert forward.statistic == pytest.approx(-backward.statistic, rel=1e-5)
    assert forward.n == 6
