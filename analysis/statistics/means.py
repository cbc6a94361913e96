"""Tests of one mean or two. Closed forms, since SciPy's checks of their arguments cost more than the sums."""

from dataclasses import replace
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.intervals import standardized, t_interval, two_sided_p
from analysis.statistics.result import Estimate, Result, not_estimable
from analysis.statistics.samples import (
    NO_VARIATION,
    NO_VARIATION_WITHIN,
    TOO_FEW,
    TOO_FEW_PAIRS,
    Floats,
    complete,
    noise,
    present,
    variance,
)


def student_t(a: ArrayLike, b: ArrayLike, *, alpha: float = 0.05) -> Result:
    return _independent("Student t-test", present(a), present(b), alpha, pooled=True)


def welch_t(a: ArrayLike, b: ArrayLike, *, alpha: float = 0.05) -> Result:
    return _independent("Welch t-test", present(a), present(b), alpha, pooled=False)


def paired_t(a: ArrayLike, b: ArrayLike, *, alpha: float = 0.05) -> Result:
    test, samples = "Paired t-test", list(complete([a, b]))
    changes = samples[0] - samples[1]
    if len(changes) < 2:
        return not_estimable(test, TOO_FEW_PAIRS, samples, len(changes), alpha)
    if sqrt(variance(changes)) <= noise(*samples):
        return not_estimable(test, "every participant has the same difference", samples, len(changes), alpha)
    return _against_zero(test, changes, samples, ("Cohen's dz", "dz"), alpha)


def one_sample_t(a: ArrayLike, mu: float = 0, *, alpha: float = 0.05) -> Result:
    test, sample = "One-sample t-test", present(a)
    if len(sample) < 2:
        return not_estimable(test, TOO_FEW, [sample], alpha=alpha)
    if sqrt(variance(sample)) <= noise(sample):
        return not_estimable(test, NO_VARIATION, [sample], alpha=alpha)
    return _against_zero(test, sample - mu, [sample], ("Cohen's d", "d"), alpha)


def equivalence(
    a: ArrayLike, b: ArrayLike, bound: float, paired: bool = False, *, alpha: float = 0.05
) -> Result:
    """Two one-sided tests that the difference lies within ±bound; the weaker one is reported."""
    test = f"Equivalence test ({'paired' if paired else 'Welch'} TOST)"
    usual = (paired_t if paired else welch_t)(a, b, alpha=2 * alpha)
    if not bound > 0:
        return not_estimable(test, "no equivalence bound above zero was set", usual.samples, usual.n, alpha)
    if usual.difference is None:
        return replace(usual, test=test, alpha=alpha)
    difference = usual.difference.value
    se = (usual.difference.high - difference) / float(special.stdtrit(usual.df, 1 - alpha))
    room = (bound - abs(difference)) / se
    return replace(
        usual,
        test=test,
        statistic=-room if difference > 0 else room,
        p=float(special.stdtr(usual.df, -room)),
        note=f"bounds ±{bound:g}",
        alpha=alpha,
    )


def _independent(test: str, a: Floats, b: Floats, alpha: float, pooled: bool) -> Result:
    n1, n2 = len(a), len(b)
    if min(n1, n2) < 2:
        return not_estimable(test, TOO_FEW, [a, b], alpha=alpha)
    v1, v2 = variance(a), variance(b)
    if sqrt(max(v1, v2)) <= noise(a, b):
        return not_estimable(test, NO_VARIATION_WITHIN, [a, b], alpha=alpha)
    if pooled:
        df = float(n1 + n2 - 2)
        sd = sqrt(((n1 - 1) * v1 + (n2 - 1) * v2) / df)
        se = sd * sqrt(1 / n1 + 1 / n2)
    else:
        sd, se = sqrt((v1 + v2) / 2), sqrt(v1 / n1 + v2 / n2)
        df = se**4 / ((v1 / n1) ** 2 / (n1 - 1) + (v2 / n2) ** 2 / (n2 - 1))
    difference = float(a.sum() / n1 - b.sum() / n2)
    return _t_result(test, [a, b], n1 + n2, difference, se, df, sd, ("Cohen's d", "d"), alpha)


def _against_zero(
    test: str, values: Floats, samples: list[Floats], effect: tuple[str, str], alpha: float
) -> Result:
    n, sd = len(values), sqrt(variance(values))
    return _t_result(test, samples, n, float(values.sum() / n), sd / sqrt(n), n - 1.0, sd, effect, alpha)


def _t_result(
    test: str,
    samples: list[Floats],
    n: int,
    difference: float,
    se: float,
    df: float,
    sd: float,
    effect: tuple[str, str],
    alpha: float,
) -> Result:
    t = difference / se
    return Result(
        test,
        n,
        "t",
        t,
        df,
        p=two_sided_p(t, df),
        alpha=alpha,
        samples=samples,
        find_difference=lambda: t_interval("Mean difference", difference, se, df, alpha),
        find_effect=lambda: standardized(*effect, t, df, se / sd, alpha),
    )


def clustered_mean(totals: ArrayLike, counts: ArrayLike, *, alpha: float = 0.05) -> Estimate:
    """The mean of all answers, from each person's total and count, with a cluster-robust t interval."""
    sums, sizes = (np.asarray(each, dtype=float)[np.asarray(counts) > 0] for each in (totals, counts))
    people = len(sizes)
    mean = float(sums.sum() / sizes.sum()) if people else np.nan
    if people < 2:
        return Estimate("Mean", mean, np.nan, np.nan, 1 - alpha)
    se = sqrt(people / (people - 1) * ((sums - mean * sizes) ** 2).sum()) / float(sizes.sum())
    return t_interval("Mean", mean, se, people - 1, alpha)
