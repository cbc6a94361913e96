"""Rank tests of two samples."""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.intervals import correlation_interval
from analysis.statistics.rank_null import exact_p, rank_sum_null, signed_rank_null
from analysis.statistics.result import Estimate, Result, not_estimable
from analysis.statistics.samples import (
    NO_VARIATION,
    TOO_FEW,
    TOO_FEW_PAIRS,
    Floats,
    complete,
    midranks,
    noise,
    present,
)
from analysis.statistics.shifts import EXACT_BELOW, median_difference, pseudomedian

# The normal approximation can halve p in a small sample with ties.
EXACT_WITH_TIES_BELOW = 20
MOST_FOR_EXACT = 200
APPROXIMATE = "normal approximation with continuity correction"
RANK_BISERIAL = ("Rank-biserial correlation", "r")


def mann_whitney(a: ArrayLike, b: ArrayLike, *, alpha: float = 0.05) -> Result:
    """U counts the pairs in which the first sample is higher."""
    test, first, second = "Mann-Whitney U test", present(a), present(b)
    n1, n2 = len(first), len(second)
    n, smaller = n1 + n2, min(n1, n2)
    if smaller < 2:
        return not_estimable(test, TOO_FEW, [first, second], alpha=alpha)
    ranks, ties = midranks(np.concatenate([first, second]))
    if np.ptp(ranks) == 0:
        return not_estimable(test, NO_VARIATION, [first, second], alpha=alpha)
    u = float(ranks[:n1].sum()) - n1 * (n1 + 1) / 2
    if (smaller < EXACT_WITH_TIES_BELOW and n <= MOST_FOR_EXACT) or (not ties and max(n1, n2) < EXACT_BELOW):
        rank_sum = ranks[:n1].sum() if n1 == smaller else ranks[n1:].sum()
        p, note = exact_p(rank_sum_null(ranks, smaller), rank_sum), "exact"
    else:
        p, note = _normal_p(u - n1 * n2 / 2, n1 * n2 / 12 * (n + 1 - ties / (n * (n - 1)))), APPROXIMATE
    return Result(
        test,
        n,
        "U",
        u,
        p=p,
        note=note,
        alpha=alpha,
        samples=[first, second],
        find_difference=lambda: median_difference(first, second, alpha),
        find_effect=lambda: rank_biserial(first, second, alpha),
    )


def wilcoxon(a: ArrayLike, b: ArrayLike, *, alpha: float = 0.05) -> Result:
    """V sums the ranks of the positive differences; zero differences are left out."""
    test, samples = "Wilcoxon signed-rank test", list(complete([a, b]))
    changes = samples[0] - samples[1]
    pairs, changes = len(changes), changes[np.abs(changes) > noise(*samples)]
    n = len(changes)
    if pairs < 2 or n == 0:
        reason = TOO_FEW_PAIRS if pairs < 2 else "no participant has a difference"
        return not_estimable(test, reason, samples, pairs, alpha)
    ranks, ties = midranks(np.abs(changes))
    v, total = float(ranks[changes > 0].sum()), n * (n + 1) / 2
    untied_variance = total * (2 * n + 1) / 12
    if n < EXACT_WITH_TIES_BELOW or (not ties and n == pairs < EXACT_BELOW):
        p, note = exact_p(signed_rank_null(ranks), v), "exact"
    else:
        p, note = _normal_p(v - total / 2, untied_variance - ties / 48), APPROXIMATE
    se = 2 * sqrt(untied_variance) / total
    return Result(
        test,
        pairs,
        "V",
        v,
        p=p,
        note=note,
        alpha=alpha,
        samples=samples,
        find_difference=lambda: pseudomedian(changes, alpha),
        find_effect=lambda: correlation_interval(*RANK_BISERIAL, 2 * v / total - 1, se, alpha),
    )


def rank_biserial(a: Floats, b: Floats, alpha: float) -> Estimate:
    n1, n2 = len(a), len(b)
    ranks, _ = midranks(np.concatenate([a, b]))
    r = 2 * float(ranks[:n1].mean() - ranks[n1:].mean()) / (n1 + n2)
    return correlation_interval(*RANK_BISERIAL, r, sqrt((n1 + n2 + 1) / (3 * n1 * n2)), alpha)


def _normal_p(deviation: float, variance: float) -> float:
    return float(2 * special.ndtr(-max(0.0, abs(deviation) - 0.5) / sqrt(variance)))
