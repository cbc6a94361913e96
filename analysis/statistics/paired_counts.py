"""Tests of an answer with two values that the same people gave more than once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.batch import BatchResults, first_reason, guarded, nothing_to_compare
from analysis.statistics.intervals import normal_quantile
from analysis.statistics.ranks.groups import friedman_batch
from analysis.statistics.result import Estimate, Result
from analysis.statistics.samples import NO_DIFFERENCE, Floats, Mask, matched, one_study, sizes

NOT_BINARY = "the answers take more than two values"


def mcnemar(first: ArrayLike, second: ArrayLike, *, alpha: float = 0.05) -> Result:
    """The binomial test of those who changed. Shares are of code 1 or, without it, of the lower code."""
    return mcnemar_batch(one_study([first, second]), alpha).result(0)


def cochran_q(columns: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    """On two values, Friedman's statistic with its correction for ties is Cochran's."""
    return cochran_q_batch(one_study(columns), alpha).result(0)


def mcnemar_batch(samples: Sequence[Floats], alpha: float) -> BatchResults:
    first, second = matched(samples)
    rose, fell = (first < second).sum(axis=1), (first > second).sum(axis=1)
    reasons = first_reason((_not_binary([first, second]), NOT_BINARY), (rose + fell == 0, NO_DIFFERENCE))
    # SciPy's binomial distribution, because its binomtest takes one study at a time.
    p = np.minimum(1, 2 * special.bdtr(np.minimum(rose, fell), rose + fell, 0.5))

    def describe(study: int, result: Result) -> Result:
        lower, higher = np.unique(result.samples).tolist()
        if higher == 1:
            code, only_first, only_second = higher, int(fell[study]), int(rose[study])
        else:
            code, only_first, only_second = lower, int(rose[study]), int(fell[study])
        return replace(
            result,
            find_difference=partial(_share_difference, code, only_first, only_second, result.n, alpha),
            find_effect=partial(_odds_ratio, only_first, only_second, alpha),
        )

    return guarded("McNemar's exact test", [first, second], sizes(first), reasons, p, alpha, describe)


def cochran_q_batch(samples: Sequence[Floats], alpha: float) -> BatchResults:
    test, columns = "Cochran's Q test", matched(samples)
    if len(columns) < 2:
        return nothing_to_compare(test, columns, alpha)
    friedman = friedman_batch(columns, alpha)
    reasons = first_reason((_not_binary(columns), NOT_BINARY))

    def describe(study: int, _: Result) -> Result:
        return replace(friedman.result(study), test=test)

    return guarded(test, columns, sizes(columns[0]), reasons, friedman.p, alpha, describe)


def _not_binary(columns: Sequence[Floats]) -> Mask:
    """Return, for each study, whether it has a value between its lowest and its highest."""
    values = np.hstack(columns)
    lowest = np.fmin.reduce(values, axis=1, initial=inf, keepdims=True)
    highest = np.fmax.reduce(values, axis=1, initial=-inf, keepdims=True)
    return np.any((lowest < values) & (values < highest), axis=1)


def _share_difference(code: float, first: int, second: int, n: int, alpha: float) -> Estimate:
    """Return the change in the share, with Agresti and Min's interval: Wald's, with ½ added to each cell."""
    centre = (first - second) / (n + 2)
    margin = normal_quantile(alpha) * sqrt(first + second + 1 - (first - second) * centre) / (n + 2)
    low, high = max(-1, centre - margin), min(1, centre + margin)
    return Estimate(f"Difference in the share of code {code:g}", (first - second) / n, low, high, 1 - alpha)


def _odds_ratio(first: int, second: int, alpha: float) -> Estimate:
    """Return the ratio of the two kinds of change, with Clopper and Pearson's exact interval."""
    low = float(special.betaincinv(first, second + 1, alpha / 2)) if first else 0
    high = float(special.betaincinv(first + 1, second, 1 - alpha / 2)) if second else 1
    return Estimate("Odds ratio", _odds(first / (first + second)), _odds(low), _odds(high), 1 - alpha, "OR")


def _odds(share: float) -> float:
    return share / (1 - share) if share < 1 else inf
