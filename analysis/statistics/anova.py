"""Tests of several means.

SciPy has neither ANCOVA nor repeated measures, and its one-way tests are slow on studies of different sizes.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.batch import (
    BatchResults,
    first_reason,
    guarded,
    nothing_to_compare,
    zero_restored,
)
from analysis.statistics.intervals import explained, t_interval
from analysis.statistics.result import Result
from analysis.statistics.samples import (
    NO_VARIATION_WITHIN,
    TOO_FEW,
    TOO_FEW_PAIRS,
    Floats,
    centred,
    dot,
    independent,
    matched,
    moments,
    moments_by_group,
    noise,
    one_study,
    sizes,
    squares_between,
    too_few,
    total_size,
)

ETA = ("Eta squared", "η²")
PARTIAL_ETA = ("Partial eta squared", "ηp²")
# An SD within groups that is below this share of the means' SD counts as none.
SMALLEST_SHARE_WITHIN = 1e-7


def anova(groups: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    return anova_batch(one_study(groups), alpha).result(0)


def welch_anova(groups: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    return welch_anova_batch(one_study(groups), alpha).result(0)


def ancova(outcomes: Sequence[ArrayLike], baselines: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    """Groups compared at an equal baseline, with one slope. Two groups give t and the adjusted difference."""
    return ancova_batch(one_study(outcomes), one_study(baselines), alpha).result(0)


def repeated_anova(columns: Sequence[ArrayLike], *, alpha: float = 0.05) -> Result:
    """Always with the Greenhouse-Geisser correction, so sphericity is not assumed."""
    return repeated_anova_batch(one_study(columns), alpha).result(0)


@np.errstate(divide="ignore", invalid="ignore")
def anova_batch(samples: Sequence[Floats], alpha: float) -> BatchResults:
    test, groups, k = "One-way ANOVA", independent(samples), len(samples)
    if k < 2:
        return nothing_to_compare(test, groups, alpha)
    n, means, variances = moments_by_group(groups)
    df2 = n.sum(axis=0) - k
    sd_within = np.sqrt(((n - 1) * variances).sum(axis=0) / df2)
    least_sd = np.maximum(noise(*groups), SMALLEST_SHARE_WITHIN * means.std(axis=0))
    reasons = first_reason((too_few(groups), TOO_FEW), (sd_within <= least_sd, NO_VARIATION_WITHIN))
    f = squares_between(n, means) / (k - 1) / sd_within**2
    f, p = zero_restored(f, special.fdtrc(k - 1, df2, f))

    def describe(study: int, result: Result) -> Result:
        return with_f(result, f[study], k - 1, df2[study], ETA)

    return guarded(test, groups, total_size(groups), reasons, p, alpha, describe)


@np.errstate(divide="ignore", invalid="ignore")
def welch_anova_batch(samples: Sequence[Floats], alpha: float) -> BatchResults:
    test, groups, k = "Welch ANOVA", independent(samples), len(samples)
    if k < 2:
        return nothing_to_compare(test, groups, alpha)
    n, means, variances = moments_by_group(groups)
    reasons = first_reason(
        (too_few(groups), TOO_FEW),
        (np.sqrt(variances.min(axis=0)) <= noise(*groups), "the values of a group do not vary"),
    )
    weights = n / variances
    imbalance = ((1 - weights / weights.sum(axis=0)) ** 2 / (n - 1)).sum(axis=0) / (k * k - 1)
    df2 = 1 / (3 * imbalance)
    f = squares_between(weights, means) / (k - 1) / (1 + 2 * (k - 2) * imbalance)
    p = special.fdtrc(k - 1, df2, f)

    def describe(study: int, result: Result) -> Result:
        return with_f(result, f[study], k - 1, df2[study], ETA)

    return guarded(test, groups, total_size(groups), reasons, p, alpha, describe)


@np.errstate(divide="ignore", invalid="ignore")
def ancova_batch(samples: Sequence[Floats], covariates: Sequence[Floats], alpha: float) -> BatchResults:
    test, k = "ANCOVA (baseline as covariate)", len(samples)
    pairs = [matched(pair) for pair in zip(samples, covariates, strict=True)]
    outcomes, baselines = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if k < 2:
        return nothing_to_compare(test, outcomes, alpha)
    n = total_size(outcomes)
    df, df2 = k - 1, n - k - 1
    outcome_within = np.hstack([centred(outcome) for outcome in outcomes])
    baseline_within = np.hstack([centred(baseline) for baseline in baselines])
    baseline_squares = dot(baseline_within, baseline_within)
    slope, unexplained = _regress(outcome_within, baseline_within)
    error, tolerance = unexplained / df2, noise(*outcomes, *baselines)
    reasons = first_reason(
        (too_few(outcomes), TOO_FEW),
        (np.sqrt(baseline_squares / df2) <= tolerance, "the baseline does not vary within groups"),
        (np.sqrt(error) <= tolerance, "the values do not vary once the baseline is known"),
    )
    _, unexplained_without_groups = _regress(centred(np.hstack(outcomes)), centred(np.hstack(baselines)))
    f = np.maximum(0, unexplained_without_groups - unexplained) / df / error

    def describe(study: int, result: Result) -> Result:
        result = with_f(result, f[study], df, df2[study], PARTIAL_ETA)
        if k > 2:
            return result
        first, second = result.samples
        baseline_gap = np.nanmean(baselines[0][study]) - np.nanmean(baselines[1][study])
        difference = float(first.mean() - second.mean() - slope[study] * baseline_gap)
        se = sqrt(
            error[study] * (1 / len(first) + 1 / len(second) + baseline_gap**2 / baseline_squares[study])
        )
        return replace(
            result,
            symbol="t",
            statistic=difference / se,
            df=result.df2,
            df2=nan,
            find_difference=partial(
                t_interval, "Adjusted mean difference", difference, se, result.df2, alpha
            ),
        )

    return guarded(test, outcomes, n, reasons, special.fdtrc(df, df2, f), alpha, describe)


@np.errstate(divide="ignore", invalid="ignore")
def repeated_anova_batch(samples: Sequence[Floats], alpha: float) -> BatchResults:
    test, columns, k = "Repeated-measures ANOVA", matched(samples), len(samples)
    if k < 2:
        return nothing_to_compare(test, columns, alpha)
    n, values = sizes(columns[0]), np.array(columns)
    residuals = centred(values - values.mean(axis=0))
    products = np.einsum("isp,jsp->ijs", residuals, residuals)
    squares = np.trace(products)
    error = squares / ((k - 1) * (n - 1))
    reasons = first_reason(
        (n < 2, TOO_FEW_PAIRS),
        (np.sqrt(error) <= noise(*columns), "every participant has the same differences"),
    )
    f = n * moments(values).mean.var(axis=0, ddof=1) / error
    df = squares**2 / (products**2).sum(axis=(0, 1))
    df2 = df * (n - 1)

    def describe(study: int, result: Result) -> Result:
        result = with_f(result, f[study], df[study], df2[study], PARTIAL_ETA)
        return replace(result, note="Greenhouse-Geisser df")

    return guarded(test, columns, n, reasons, special.fdtrc(df, df2, f), alpha, describe)


def with_f(result: Result, f: float, df: float, df2: float, effect: tuple[str, str]) -> Result:
    """Add F and the share of variance that it implies. `effect` is that share's name and symbol."""
    f, df, df2 = float(f), float(df), float(df2)
    find_effect = partial(explained, *effect, f, df, df2, result.alpha)
    return replace(result, symbol="F", statistic=f, df=df, df2=df2, find_effect=find_effect)


def _regress(y: Floats, x: Floats) -> tuple[Floats, Floats]:
    """Return each study's slope of centred y on centred x, and its residual sum of squares."""
    slope = dot(x, y) / dot(x, x)
    residuals = y - slope[:, np.newaxis] * x
    return slope, dot(residuals, residuals)
