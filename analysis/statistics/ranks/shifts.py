"""Hodges-Lehmann estimates. The pairs are counted, never listed: 100,000 participants make billions."""

from collections.abc import Callable
from math import floor, nan, sqrt

import numpy as np

from analysis.statistics.intervals import normal_quantile
from analysis.statistics.ranks.null import rank_sum_null, signed_rank_null
from analysis.statistics.result import Estimate
from analysis.statistics.samples import Floats

EXACT_BELOW = 50


def median_difference(a: Floats, b: Floats, alpha: float) -> Estimate:
    n1, n2 = len(a), len(b)
    if max(n1, n2) < EXACT_BELOW:
        null = rank_sum_null(np.arange(1.0, n1 + n2 + 1), n1)[n1 * (n1 + 1) :: 2]
        outside = _exact_tail(null, alpha)
    else:
        outside = _normal_tail(n1 * n2, n1 * n2 * (n1 + n2 + 1) / 12, alpha)
    a, b = np.sort(a), np.sort(b)
    return _median(
        "Median of differences",
        lambda x: np.searchsorted(a, b + x, "right").sum(),
        n1 * n2,
        (a[0] - b[-1], a[-1] - b[0]),
        outside,
        alpha,
    )


def pseudomedian(changes: Floats, alpha: float) -> Estimate:
    n, changes = len(changes), np.sort(changes)
    pairs = n * (n + 1) // 2
    if n < EXACT_BELOW:
        outside = _exact_tail(signed_rank_null(np.arange(1.0, n + 1))[::2], alpha)
    else:
        outside = _normal_tail(pairs, pairs * (2 * n + 1) / 12, alpha)
    return _median(
        "Pseudomedian of non-zero differences",
        lambda x: (np.searchsorted(changes, 2 * x - changes[::-1], "right").sum() + (changes <= x).sum()) / 2,
        pairs,
        (changes[0], changes[-1]),
        outside,
        alpha,
    )


def _exact_tail(null: Floats, alpha: float) -> int:
    """Return the position, among the sorted pairs, of the interval's lower end."""
    return int((np.cumsum(null) < alpha / 2).sum())


def _normal_tail(pairs: int, variance: float, alpha: float) -> int:
    return floor(pairs / 2 + 0.5 - normal_quantile(alpha) * sqrt(variance))


def _median(
    name: str,
    at_most: Callable[[float], float],
    pairs: int,
    span: tuple[float, float],
    outside: int,
    alpha: float,
) -> Estimate:
    """Return the median of the pairs, with an interval from the `outside`th lowest to the same highest.

    `at_most(x)` counts the pairs that are at most x, and `span` holds the lowest and the highest.
    """

    def kth(k: int) -> float:
        low, high = span
        for _ in range(60):
            middle = (low + high) / 2
            if at_most(middle) >= k:
                high = middle
            else:
                low = middle
        # Adding zero turns -0.0 into 0.0.
        return round(float(high), 10) + 0.0

    value = (kth((pairs + 1) // 2) + kth(pairs // 2 + 1)) / 2
    low, high = (kth(outside), kth(pairs + 1 - outside)) if outside > 0 else (nan, nan)
    return Estimate(name, value, low, high, 1 - alpha)
