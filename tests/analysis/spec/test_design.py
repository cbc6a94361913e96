from hypothesis import given
from hypothesis import strategies as st

from analysis.spec.design import Group, Run


@given(st.lists(st.tuples(st.integers(1, 6), st.booleans()), min_size=1, max_size=4), st.integers(0, 2**53))
def test_shuffling_keeps_each_trial_whole_and_within_its_run(shape, seed):
    runs = [
        Run([[100 * run + 2 * trial, 100 * run + 2 * trial + 1] for trial in range(count)], shuffle)
        for run, (count, shuffle) in enumerate(shape)
    ]
    group = Group("all", runs)
    order = group.order_for(seed)
    assert sorted(order) == group.page_order
    assert [page // 100 for page in order] == [page // 100 for page in group.page_order]
    assert [page + 1 for page in order[::2]] == order[1::2]


def test_a_seed_gives_the_order_that_the_first_release_gave():
    runs = [Run([[0]]), Run([[1, 2], [3, 4], [5, 6], [7, 8]], True), Run([[9], [10], [11]], True)]
    assert Group("all", runs).order_for(2027) == [0, 1, 2, 3, 4, 7, 8, 5, 6, 11, 10, 9]
