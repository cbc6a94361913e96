"""Rank tests of several samples. SciPy is given ranks, since in raw values noise would break the ties."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from math import nan

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.batch import (
    BatchResults,
    Reasons,
    first_reason,
    guarded,
    nothing_to_compare,
    zero_restored,
)
from analysis.statistics.intervals import PERFECT, explained, normal_quantile
from analysis.statistics.ranks.pairs import rank_biserial
from analysis.statistics.result import Estimate, Result
from analysis.statistics.samples import (
    NO_DIFFERENCE,
    NO_VARIATION,
    TOO_FEW,
    TOO_FEW_PAIRS,
    Floats,
    independent,
    matched,
    midranks,
    moments,
    moments_by_group,
    noise,
    one_study,
    sizes,
    squares_between,
    too_few,
    total_size,
)


def kruskal_wallis(groups: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    return kruskal_wallis_batch(one_study(groups), alpha).result(0)


def dunn(groups: Sequence[ArrayLike], *, alpha: float = 0.05) -> dict[tuple[int, int], Result]:
    """Every pair of groups, on the ranks of them all. The p-values are not adjusted."""
    return {pair: batch.result(0) for pair, batch in dunn_batches(one_study(groups), alpha).items()}


def friedman(columns: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    return friedman_batch(one_study(columns), alpha).result(0)


@np.errstate(divide="ignore", invalid="ignore")
def kruskal_wallis_batch(samples: Sequence[Floats], alpha: float) -> BatchResults:
    test, groups, df = "Kruskal-Wallis test", independent(samples), len(samples) - 1
    if df < 1:
        return nothing_to_compare(test, groups, alpha)
    ranks, rank_variance, reasons = _ranked_together(groups)
    counts, mean_ranks, _ = moments_by_group(ranks)
    # The variance of the ranks as they are makes the correction for ties.
    h = squares_between(counts, mean_ranks) / rank_variance
    h, p = zero_restored(h, special.chdtrc(df, h))

    def describe(study: int, result: Result) -> Result:
        statistic, n = float(h[study]), result.n
        effect = partial(_rank_share, "Epsilon squared", "ε²", statistic / (n - 1), df, n - df - 1, alpha)
        return replace(result, symbol="H", statistic=statistic, df=float(df), find_effect=effect)

    return guarded(test, groups, total_size(groups), reasons, p, alpha, describe)


def dunn_batches(samples: Sequence[Floats], alpha: float) -> dict[tuple[int, int], BatchResults]:
    if len(samples) < 2:
        return {}
    groups = independent(samples)
    ranks, rank_variance, reasons = _ranked_together(groups)
    by_group = [moments(each) for each in ranks]

    @np.errstate(divide="ignore", invalid="ignore")
    def compare(i: int, j: int) -> BatchResults:
        first, second = by_group[i], by_group[j]
        gaps = first.mean - second.mean
        errors = np.sqrt(rank_variance * (1 / first.n + 1 / second.n))

        def describe(study: int, result: Result) -> Result:
            gap, se = float(gaps[study]), float(errors[study])
            margin = normal_quantile(alpha) * se
            difference = Estimate("Mean rank difference", gap, gap - margin, gap + margin, 1 - alpha)
            a, b = result.samples
            return replace(
                result,
                symbol="z",
                statistic=gap / se,
                find_difference=lambda: difference,
                find_effect=partial(rank_biserial, a, b, alpha),
            )

        p = 2 * special.ndtr(-np.abs(gaps) / errors)
        return guarded("Dunn's test", [groups[i], groups[j]], first.n + second.n, reasons, p, alpha, describe)

    return {pair: compare(*pair) for pair in combinations(range(len(groups)), 2)}


def friedman_batch(samples: Sequence[Floats], alpha: float) -> BatchResults:
    test, columns, df = "Friedman test", matched(samples), len(samples) - 1
    if df < 1:
        return nothing_to_compare(test, columns, alpha)
    n, tolerance = sizes(columns[0]), noise(*columns)[:, np.newaxis]
    # How many of a participant's other values each one exceeds, which puts them in the order of their ranks.
    # Someone who is missing has all zeros. The correction for ties makes such a person count for nothing,
    # so one call serves every study.
    wins = np.zeros((len(columns), *columns[0].shape))
    for i, j in combinations(range(len(columns)), 2):
        gaps = columns[i] - columns[j]
        wins[i] += gaps > tolerance
        wins[j] += gaps < -tolerance
    reasons = first_reason((n < 2, TOO_FEW_PAIRS), (~np.any(wins, axis=(0, 2)), NO_DIFFERENCE))
    estimable = reasons == ""
    chi2, p = np.full((2, len(n)), np.nan)
    if estimable.any():
        chi2[estimable], p[estimable] = zero_restored(*_friedman_chi_square(wins[:, estimable]))

    def describe(study: int, result: Result) -> Result:
        statistic, people = float(chi2[study]), result.n
        w = statistic / (people * df)
        effect = partial(_rank_share, "Kendall's W", "W", w, df, df * (people - 1), alpha)
        return replace(result, symbol="χ²", statistic=statistic, df=float(df), find_effect=effect)

    return guarded(test, columns, n, reasons, p, alpha, describe)


def _friedman_chi_square(wins: Floats) -> tuple[Floats, Floats]:
    if len(wins) > 2:
        return scipy.stats.friedmanchisquare(*wins, axis=-1)
    # SciPy refuses two samples, for which the test asks whether each is the higher equally often.
    return scipy.stats.chisquare(wins.sum(axis=2), axis=0)


def _ranked_together(groups: Sequence[Floats]) -> tuple[list[Floats], Floats, Reasons]:
    """Return each group's ranks among all the values, the variance of all ranks, and the guards' verdict."""
    ranks = midranks(np.hstack(groups)).ranks
    variance = moments(ranks).variance
    reasons = first_reason((too_few(groups), TOO_FEW), (variance == 0, NO_VARIATION))
    ends = np.cumsum([group.shape[1] for group in groups])
    return np.hsplit(ranks, ends[:-1]), variance, reasons


def _rank_share(name: str, symbol: str, share: float, df: int, df2: int, alpha: float) -> Estimate:
    """Both effect sizes are the eta squared of an ANOVA on the ranks, and take its interval."""
    if share > PERFECT:
        return Estimate(name, 1.0, nan, nan, 1 - alpha, symbol)
    return explained(name, symbol, share / (1 - share) * df2 / df, df, df2, alpha)
