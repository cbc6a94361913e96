"""Tests of several means."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.intervals import explained, t_interval
from analysis.statistics.result import Result, not_estimable
from analysis.statistics.samples import (
    NO_VARIATION_WITHIN,
    ONE_GROUP,
    TOO_FEW_PAIRS,
    Floats,
    complete,
    noise,
    present,
    sum_of_squares,
    too_few,
    variance,
)

ETA = ("Eta squared", "η²")
PARTIAL_ETA = ("Partial eta squared", "ηp²")


def anova(groups: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    test, samples = "One-way ANOVA", [present(group) for group in groups]
    if reason := too_few(samples):
        return not_estimable(test, reason, samples, alpha=alpha)
    df, df2 = len(samples) - 1, sum(map(len, samples)) - len(samples)
    within = sum(map(sum_of_squares, samples))
    if sqrt(within / df2) <= noise(*samples):
        return not_estimable(test, NO_VARIATION_WITHIN, samples, alpha=alpha)
    between = max(0.0, sum_of_squares(np.concatenate(samples)) - within)
    return f_result(test, samples, (between / df) / (within / df2), df, df2, ETA, alpha)


def welch_anova(groups: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    test, samples = "Welch ANOVA", [present(group) for group in groups]
    if reason := too_few(samples):
        return not_estimable(test, reason, samples, alpha=alpha)
    n, means, variances = np.array([(len(s), s.mean(), variance(s)) for s in samples]).T
    if sqrt(variances.min()) <= noise(*samples):
        return not_estimable(test, "the values of a group do not vary", samples, alpha=alpha)
    k, weights = len(samples), n / variances
    shares = weights / weights.sum()
    unevenness = float(((1 - shares) ** 2 / (n - 1)).sum()) / (k * k - 1)
    f = float(weights @ (means - shares @ means) ** 2) / (k - 1) / (1 + 2 * (k - 2) * unevenness)
    return f_result(test, samples, f, k - 1, 1 / (3 * unevenness), ETA, alpha)


def ancova(outcomes: Sequence[ArrayLike], baselines: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    """Groups compared at an equal baseline, with one slope. Two groups give t and the adjusted difference."""
    test = "ANCOVA (baseline as covariate)"
    pairs = [complete(pair) for pair in zip(outcomes, baselines, strict=True)]
    samples = [pair[0] for pair in pairs]
    if reason := too_few(samples):
        return not_estimable(test, reason, samples, alpha=alpha)
    df, df2 = len(pairs) - 1, sum(map(len, samples)) - len(pairs) - 1
    within = np.hstack([_centred(pair) for pair in pairs])
    baseline_squares = float(within[1] @ within[1])
    if sqrt(baseline_squares / df2) <= noise(*pairs):
        return not_estimable(test, "the baseline does not vary within groups", samples, alpha=alpha)
    slope, unexplained = _regress(within)
    if sqrt(unexplained / df2) <= noise(*pairs):
        return not_estimable(test, "the values do not vary once the baseline is known", samples, alpha=alpha)
    between = max(0.0, _regress(_centred(np.hstack(pairs)))[1] - unexplained)
    result = f_result(test, samples, (between / df) / (unexplained / df2), df, df2, PARTIAL_ETA, alpha)
    if df > 1:
        return result
    gap, baseline_gap = map(float, pairs[0].mean(axis=1) - pairs[1].mean(axis=1))
    difference = gap - slope * baseline_gap
    se = sqrt(unexplained / df2 * (sum(1 / len(s) for s in samples) + baseline_gap**2 / baseline_squares))
    return replace(
        result,
        symbol="t",
        statistic=difference / se,
        df=float(df2),
        df2=np.nan,
        find_difference=lambda: t_interval("Adjusted mean difference", difference, se, df2, alpha),
    )


def repeated_anova(columns: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    """Always with the Greenhouse-Geisser correction, so sphericity is not assumed."""
    test, rows = "Repeated-measures ANOVA", complete(columns)
    k, n = rows.shape
    if k < 2 or n < 2:
        return not_estimable(test, ONE_GROUP if k < 2 else TOO_FEW_PAIRS, list(rows), n, alpha)
    residuals = _centred(rows - rows.mean(axis=0))
    products = residuals @ residuals.T
    error = float(np.trace(products)) / ((k - 1) * (n - 1))
    if sqrt(error) <= noise(rows):
        return not_estimable(test, "every participant has the same differences", list(rows), n, alpha)
    f = n * variance(rows.mean(axis=1)) / error
    df = float(np.trace(products) ** 2 / (products**2).sum())
    return replace(
        f_result(test, list(rows), f, df, df * (n - 1), PARTIAL_ETA, alpha), n=n, note="Greenhouse-Geisser df"
    )


def f_result(
    test: str, samples: list[Floats], f: float, df: float, df2: float, effect: tuple[str, str], alpha: float
) -> Result:
    return Result(
        test,
        sum(map(len, samples)),
        "F",
        f,
        float(df),
        float(df2),
        float(special.fdtrc(df, df2, f)),
        alpha=alpha,
        samples=samples,
        find_effect=lambda: explained(*effect, f, df, df2, alpha),
    )


def _centred(rows: Floats) -> Floats:
    return rows - rows.mean(axis=1, keepdims=True)


def _regress(centred: Floats) -> tuple[float, float]:
    """The slope of the first row on the second, and the residual sum of squares."""
    y, x = centred
    slope = float(x @ y / (x @ x))
    residuals = y - slope * x
    return slope, float(residuals @ residuals)
