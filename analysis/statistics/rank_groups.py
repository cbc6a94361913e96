"""Rank tests of several samples."""

from collections.abc import Sequence
from itertools import combinations
from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.intervals import explained, normal_quantile
from analysis.statistics.rank_pairs import rank_biserial
from analysis.statistics.result import Estimate, Result, not_estimable
from analysis.statistics.samples import (
    NO_VARIATION,
    ONE_GROUP,
    TOO_FEW_PAIRS,
    Floats,
    complete,
    midranks,
    noise,
    present,
    too_few,
    variance,
)


def kruskal_wallis(groups: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    test, samples = "Kruskal-Wallis test", [present(group) for group in groups]
    if reason := _obstacle(samples):
        return not_estimable(test, reason, samples, alpha=alpha)
    means, spread = _mean_ranks(samples)
    n, df = sum(map(len, samples)), len(samples) - 1
    h = sum(len(s) * (mean - (n + 1) / 2) ** 2 for s, mean in zip(samples, means, strict=True)) / spread
    return Result(
        test,
        n,
        "H",
        h,
        float(df),
        p=float(special.chdtrc(df, h)),
        alpha=alpha,
        samples=samples,
        find_effect=lambda: _rank_share("Epsilon squared", "ε²", h / (n - 1), df, n - df - 1, alpha),
    )


def dunn(groups: Sequence[ArrayLike], *, alpha: float = 0.05) -> dict[tuple[int, int], Result]:
    """Every pair of groups, on the ranks of them all. The p-values are not adjusted."""
    test, samples = "Dunn's test", [present(group) for group in groups]
    pairs = list(combinations(range(len(samples)), 2))
    if reason := _obstacle(samples):
        return {(i, j): not_estimable(test, reason, [samples[i], samples[j]], alpha=alpha) for i, j in pairs}
    means, spread = _mean_ranks(samples)

    def compare(a: Floats, b: Floats, gap: float) -> Result:
        se = sqrt(spread * (1 / len(a) + 1 / len(b)))
        margin = normal_quantile(alpha) * se
        return Result(
            test,
            len(a) + len(b),
            "z",
            gap / se,
            p=float(2 * special.ndtr(-abs(gap) / se)),
            alpha=alpha,
            samples=[a, b],
            find_difference=lambda: Estimate(
                "Mean rank difference", gap, gap - margin, gap + margin, 1 - alpha
            ),
            find_effect=lambda: rank_biserial(a, b, alpha),
        )

    return {(i, j): compare(samples[i], samples[j], means[i] - means[j]) for i, j in pairs}


def friedman(columns: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    test, rows = "Friedman test", complete(columns)
    k, n = rows.shape
    if k < 2 or n < 2:
        return not_estimable(test, ONE_GROUP if k < 2 else TOO_FEW_PAIRS, list(rows), n, alpha)
    tolerance = noise(rows)
    # A participant's centred rank is half of (their values below this one) minus (those above).
    ranks = np.array(
        [((row - rows > tolerance).sum(0) - (rows - row > tolerance).sum(0)) / 2 for row in rows]
    )
    if not ranks.any():
        return not_estimable(test, "no participant has a difference", list(rows), n, alpha)
    df = k - 1
    chi2 = df * float((ranks.sum(axis=1) ** 2).sum() / (ranks**2).sum())
    return Result(
        test,
        n,
        "χ²",
        chi2,
        float(df),
        p=float(special.chdtrc(df, chi2)),
        alpha=alpha,
        samples=list(rows),
        find_effect=lambda: _rank_share("Kendall's W", "W", chi2 / (n * df), df, df * (n - 1), alpha),
    )


def _obstacle(samples: list[Floats]) -> str:
    return too_few(samples) or (NO_VARIATION if np.ptp(midranks(np.concatenate(samples))[0]) == 0 else "")


def _mean_ranks(samples: list[Floats]) -> tuple[list[float], float]:
    """Each sample's mean rank, and the variance of all ranks, which allows for ties."""
    ranks, _ = midranks(np.concatenate(samples))
    parts = np.split(ranks, np.cumsum([len(sample) for sample in samples])[:-1])
    return [float(part.mean()) for part in parts], variance(ranks)


def _rank_share(name: str, symbol: str, share: float, df: int, df2: int, alpha: float) -> Estimate:
    """Both effect sizes are the eta squared of an ANOVA on the ranks, and take its interval."""
    if share > 1 - 1e-12:
        return Estimate(name, 1.0, nan, nan, 1 - alpha, symbol)
    return explained(name, symbol, share / (1 - share) * df2 / df, df, df2, alpha)
