from collections import Counter
from itertools import pairwise, permutations

from hypothesis import given
from hypothesis import strategies as st

from surveys.draft.squares import cyclic_square, williams_square

sizes = st.integers(2, 15)


@given(sizes, st.sampled_from([cyclic_square, williams_square]))
def test_each_symbol_is_once_in_every_row_and_equally_often_in_every_column(size, make):
    square = make(size)
    assert all(sorted(each) == list(range(size)) for each in square)
    assert all(
        Counter(column) == dict.fromkeys(range(size), len(square) // size)
        for column in zip(*square, strict=True)
    )


@given(sizes)
def test_in_a_williams_square_each_symbol_follows_each_other_equally_often(size):
    followers = Counter(pair for each in williams_square(size) for pair in pairwise(each))
    assert followers == dict.fromkeys(permutations(range(size), 2), 2 if size % 2 else 1)
