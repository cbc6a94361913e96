"""Tests of a table of counts, with one row per group."""

from functools import partial
from math import hypot, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from analysis.statistics.intervals import cramers_v, normal_quantile
from analysis.statistics.result import Estimate, Result, not_estimable

Counts = NDArray[np.int64]

MOST_TABLES = 500_000
RANDOM_TABLES = 100_000
# Tables as likely as the observed one count as extreme, whatever the rounding.
SAME_CHANCE = 1e-7


def chi_square(table: ArrayLike, *, alpha: float = 0.05) -> Result:
    """Pearson's test, without a continuity correction."""
    test, counts = "Chi-square test", _occupied(table)
    if reason := _obstacle(counts):
        return not_estimable(test, reason, n=int(counts.sum()))
    chi2, df = _pearson(counts)
    return Result(
        test,
        int(counts.sum()),
        "χ²",
        chi2,
        df,
        p=float(special.chdtrc(df, chi2)),
        alpha=alpha,
        note="an expected count is below 5, so Fisher's test is safer" if _expected(counts).min() < 5 else "",
        find_difference=partial(_share_difference, counts, alpha) if counts.shape == (2, 2) else None,
        find_effect=partial(_association, counts, alpha),
    )


def fisher(table: ArrayLike, *, alpha: float = 0.05) -> Result:
    test, counts = "Fisher's exact test", _occupied(table)
    if reason := _obstacle(counts):
        return not_estimable(test, reason, n=int(counts.sum()))
    p, note = _enumerated_p(counts), ""
    if p is None:
        p, note = _sampled_p(counts), f"p from {RANDOM_TABLES:,} random tables with a fixed seed"
    square = counts.shape == (2, 2)
    return Result(
        test,
        int(counts.sum()),
        p=p,
        note=note,
        alpha=alpha,
        find_difference=partial(_share_difference, counts, alpha) if square else None,
        find_effect=partial(_odds_ratio if square else _association, counts, alpha),
    )


def _occupied(table: ArrayLike) -> Counts:
    counts = np.array(table, dtype=np.int64, ndmin=2)
    return counts[counts.any(axis=1)][:, counts.any(axis=0)]


def _obstacle(counts: Counts) -> str:
    if counts.shape[0] < 2:
        return "fewer than two groups have participants"
    return "everyone has the same outcome" if counts.shape[1] < 2 else ""


def _expected(counts: Counts) -> NDArray[np.float64]:
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def _pearson(counts: Counts) -> tuple[float, float]:
    expected = _expected(counts)
    return float(((counts - expected) ** 2 / expected).sum()), (counts.shape[0] - 1.0) * (counts.shape[1] - 1)


def _association(counts: Counts, alpha: float) -> Estimate:
    return cramers_v(*_pearson(counts), float(counts.sum() * (min(counts.shape) - 1)), alpha)


def _odds_ratio(counts: Counts, alpha: float) -> Estimate:
    from scipy.stats.contingency import odds_ratio  # slow to import, and seldom needed

    ratio = odds_ratio(counts)
    low, high = ratio.confidence_interval(1 - alpha)
    return Estimate("Odds ratio", float(ratio.statistic), float(low), float(high), 1 - alpha, "OR")


def _share_difference(counts: Counts, alpha: float) -> Estimate:
    """The difference in the share of the first column, with Newcombe's interval from two Wilson intervals."""
    z = normal_quantile(alpha)

    def wilson(hits: int, misses: int) -> tuple[float, float, float]:
        n = hits + misses
        centre, margin = (
            (hits + z * z / 2) / (n + z * z),
            z * sqrt(hits * misses / n + z * z / 4) / (n + z * z),
        )
        return hits / n, hits / n - centre + margin, centre + margin - hits / n

    (first, below1, above1), (second, below2, above2) = (wilson(*row) for row in counts.tolist())
    gap = first - second
    return Estimate(
        "Difference in shares", gap, gap - hypot(below1, above2), gap + hypot(above1, below2), 1 - alpha
    )


def _enumerated_p(counts: Counts) -> float | None:
    """Lists every table with these margins, cell by cell; None if they are too many."""
    log_factorial = special.gammaln(np.arange(counts.sum() + 1) + 1)
    if counts.shape[1] > counts.shape[0]:
        counts = counts.T
    left, rarity = counts.sum(axis=0)[np.newaxis], np.zeros(1)
    for total in counts.sum(axis=1)[:-1]:
        to_place = np.full(len(left), total)
        for column in range(counts.shape[1]):
            least = np.maximum(0, to_place - left[:, column + 1 :].sum(axis=1))
            choices = np.minimum(to_place, left[:, column]) - least + 1
            if choices.sum() > MOST_TABLES:
                return None
            parent = np.repeat(np.arange(len(left)), choices)
            cell = np.arange(len(parent)) - (np.cumsum(choices) - choices - least)[parent]
            left, to_place, rarity = (
                left[parent],
                to_place[parent] - cell,
                rarity[parent] + log_factorial[cell],
            )
            left[:, column] -= cell
    rarity += log_factorial[left].sum(axis=1)
    chances = np.exp(rarity.min() - rarity)
    return min(1.0, float(chances[rarity >= log_factorial[counts].sum() - SAME_CHANCE].sum() / chances.sum()))


def _sampled_p(counts: Counts) -> float:
    from scipy.stats import random_table  # slow to import, and seldom needed

    tables = random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0)
    observed = special.gammaln(counts + 1).sum() - SAME_CHANCE
    batch = 1000
    extreme = sum(
        int((special.gammaln(tables.rvs(batch) + 1).sum(axis=(1, 2)) >= observed).sum())
        for _ in range(RANDOM_TABLES // batch)
    )
    return (extreme + 1) / (RANDOM_TABLES + 1)
