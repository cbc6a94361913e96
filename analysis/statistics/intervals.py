"""Confidence intervals that several tests share."""

from collections.abc import Callable
from math import atanh, isnan, nan, sqrt, tanh

from scipy import special

from analysis.statistics.result import Estimate

# A correlation or a share of variance above this is 1 but for rounding.
PERFECT = 1 - 1e-12


def normal_quantile(alpha: float) -> float:
    return float(special.ndtri(1 - alpha / 2))


def t_interval(name: str, value: float, se: float, df: float, alpha: float, symbol: str = "") -> Estimate:
    margin = float(special.stdtrit(df, 1 - alpha / 2)) * se
    return Estimate(name, value, value - margin, value + margin, 1 - alpha, symbol, se)


def correlation_interval(name: str, symbol: str, r: float, se: float, alpha: float) -> Estimate:
    """Return a correlation with its interval from Fisher's z, whose standard error is `se`."""
    if abs(r) > PERFECT:
        return Estimate(name, r, nan, nan, 1 - alpha, symbol)
    margin = normal_quantile(alpha) * se
    return Estimate(name, r, tanh(atanh(r) - margin), tanh(atanh(r) + margin), 1 - alpha, symbol)


def standardized(name: str, symbol: str, t: float, df: float, d_per_t: float, alpha: float) -> Estimate:
    """A standardized mean difference, with the interval of the noncentral t."""
    low, high = _noncentralities(lambda nc: special.nctdtr(df, nc, abs(t)), abs(t), -10, alpha)
    if t < 0:
        low, high = -high, -low
    return Estimate(name, t * d_per_t, low * d_per_t, high * d_per_t, 1 - alpha, symbol)


def explained(name: str, symbol: str, f: float, df: float, df2: float, alpha: float) -> Estimate:
    """A share of variance, with the two-sided interval of the noncentral F."""
    low, high = _noncentralities(lambda nc: special.ncfdtr(df, df2, nc, f), f * df, 0, alpha)
    return Estimate(name, f * df / (f * df + df2), low / (low + df2), high / (high + df2), 1 - alpha, symbol)


def cramers_v(chi2: float, df: float, largest_chi2: float, alpha: float) -> Estimate:
    low, high = _noncentralities(lambda nc: special.chndtr(chi2, df, nc), chi2, 0, alpha)
    value, low, high = (min(1.0, sqrt(x / largest_chi2)) for x in (chi2, low, high))
    return Estimate("Cramér's V", value, low, high, 1 - alpha, "V")


def _noncentralities(
    cdf: Callable[[float], float], guess: float, floor: float, alpha: float
) -> tuple[float, float]:
    """The noncentralities that put the observed statistic in each tail. `cdf` falls as its argument grows."""

    def solve(tail: float) -> float:
        # SciPy gives NaN far out in a tail, where the side of the guess tells which tail it is.
        def above(nc: float) -> bool:
            share = cdf(nc)
            return nc < guess if isnan(share) else share > tail

        low, high = float(floor), guess + 1
        if not above(low):
            return low
        while above(high):
            low, high = high, 2 * high
        for _ in range(45):
            middle = (low + high) / 2
            low, high = (middle, high) if above(middle) else (low, middle)
        return (low + high) / 2

    return solve(1 - alpha / 2), solve(alpha / 2)
