"""Tests of an answer with two values that the same people gave more than once."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.intervals import normal_quantile
from analysis.statistics.rank_groups import friedman
from analysis.statistics.result import Estimate, Result, not_estimable
from analysis.statistics.samples import complete

NOT_BINARY = "the answers take more than two values"


def mcnemar(first: ArrayLike, second: ArrayLike, *, alpha: float = 0.05) -> Result:
    """The binomial test of those who changed. Shares are of code 1 or, without it, of the lower code."""
    test, rows = "McNemar's exact test", complete([first, second])
    n, codes = rows.shape[1], np.unique(rows)
    if len(codes) > 2:
        return not_estimable(test, NOT_BINARY, list(rows), n, alpha)
    if not (changed := int(np.count_nonzero(rows[0] != rows[1]))):
        return not_estimable(test, "no participant has a difference", list(rows), n, alpha)
    code = 1 if 1 in codes else codes[0]
    only_first = int(np.count_nonzero((rows[0] == code) & (rows[1] != code)))
    only_second = changed - only_first
    return Result(
        test,
        n,
        p=min(1.0, 2 * float(special.bdtr(min(only_first, only_second), changed, 0.5))),
        alpha=alpha,
        samples=list(rows),
        find_difference=lambda: _share_difference(code, only_first, only_second, n, alpha),
        find_effect=lambda: _odds_ratio(only_first, only_second, alpha),
    )


def cochran_q(columns: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    """On two values, Friedman's statistic with its correction for ties is Cochran's."""
    test, rows = "Cochran's Q test", complete(columns)
    if len(np.unique(rows)) > 2:
        return not_estimable(test, NOT_BINARY, list(rows), rows.shape[1], alpha)
    return replace(friedman(columns, alpha=alpha), test=test)


def _share_difference(code: float, first: int, second: int, n: int, alpha: float) -> Estimate:
    """With Agresti and Min's interval: Wald's, after adding a half to each cell."""
    centre = (first - second) / (n + 2)
    margin = normal_quantile(alpha) * sqrt(first + second + 1 - (first - second) * centre) / (n + 2)
    low, high = max(-1, centre - margin), min(1, centre + margin)
    return Estimate(f"Difference in the share of code {code:g}", (first - second) / n, low, high, 1 - alpha)


def _odds_ratio(first: int, second: int, alpha: float) -> Estimate:
    low = float(special.betaincinv(first, second + 1, alpha / 2)) if first else 0
    high = float(special.betaincinv(first + 1, second, 1 - alpha / 2)) if second else 1
    value, low, high = (
        share / (1 - share) if share < 1 else inf for share in (first / (first + second), low, high)
    )
    return Estimate("Odds ratio", value, low, high, 1 - alpha, "OR")
