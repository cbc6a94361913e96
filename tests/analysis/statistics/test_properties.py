import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from analysis import statistics as st

ratings = some.integers(1, 5) | some.just(np.nan)
pairs = some.lists(some.tuples(ratings, ratings), max_size=40).map(lambda rows: np.reshape(rows, (-1, 2)).T)
TESTS = [st.student_t, st.welch_t, st.paired_t, st.mann_whitney, st.wilcoxon]


@pytest.mark.parametrize("test", TESTS)
@given(pair=pairs)
def test_swapping_the_samples_keeps_p_and_mirrors_the_estimates(test, pair):
    forward, backward = test(*pair), test(*pair[::-1])
    assert forward.reason == backward.reason
    if forward.estimable:
        assert 0 < forward.p <= 1
        assert forward.p == pytest.approx(backward.p)
        for one, other in (forward.difference, backward.difference), (forward.effect, backward.effect):
            assert (one.value, one.low) == pytest.approx((-other.value, -other.high), abs=1e-8, nan_ok=True)


@pytest.mark.parametrize("test", TESTS)
@given(pair=pairs)
def test_the_unit_of_measurement_changes_no_p(test, pair):
    assert test(*(pair / 3 + 1000)).p == pytest.approx(test(*pair).p, nan_ok=True)


@given(pairs)
def test_a_t_interval_excludes_zero_just_when_the_test_rejects(pair):
    result = st.welch_t(*pair, alpha=0.3)
    if result.estimable:
        for estimate in result.difference, result.effect:
            assert (estimate.low * estimate.high > 0) == (result.p < 0.3)


@given(some.lists(some.floats(0, 1), max_size=12))
def test_holm_lies_between_the_raw_p_and_bonferroni(ps):
    assert (ps <= st.holm(ps)).all()
    assert (st.holm(ps) <= st.bonferroni(ps)).all()
