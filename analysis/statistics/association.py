from functools import cache
from itertools import permutations
from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.statistics.intervals import correlation_interval, two_sided_p
from analysis.statistics.result import Result, not_estimable
from analysis.statistics.samples import Floats, complete, midranks, noise, variance

# The name, the symbol, and n - 3 times the variance of Fisher's z (for ranks, from Fieller and others, 1957).
METHODS = {"pearson": ("Pearson correlation", "r", 1.0), "spearman": ("Spearman correlation", "ρ", 1.06)}
MOST_FOR_EXACT = 8


def correlation(x: ArrayLike, y: ArrayLike, method: str = "pearson", *, alpha: float = 0.05) -> Result:
    test, symbol, z_variance = METHODS[method]
    samples = list(complete([x, y]))
    n = len(samples[0])
    if n < 4:
        return not_estimable(test, "fewer than four participants have both values", samples, n, alpha)
    if any(sqrt(variance(sample)) <= noise(sample) for sample in samples):
        return not_estimable(test, "one of the two values does not vary", samples, n, alpha)
    first, second = (_unit(midranks(sample)[0] if method == "spearman" else sample) for sample in samples)
    r = float(np.clip(first @ second, -1, 1))
    t = r * sqrt((n - 2) / (1 - r * r)) if abs(r) < 1 - 1e-12 else nan
    if method == "spearman" and n <= MOST_FOR_EXACT:
        p, note = float((np.abs(second[_orders(n)] @ first) >= abs(r) - 1e-12).mean()), "exact"
    elif np.isnan(t):
        return not_estimable(test, "one value determines the other exactly", samples, n, alpha)
    else:
        p, note = two_sided_p(t, n - 2), ""
    return Result(
        test,
        n,
        "t",
        t,
        n - 2.0,
        p=p,
        note=note,
        alpha=alpha,
        samples=samples,
        find_effect=lambda: correlation_interval(test, symbol, r, sqrt(z_variance / (n - 3)), alpha),
    )


def _unit(values: Floats) -> Floats:
    centred = values - values.mean()
    return centred / np.linalg.norm(centred)


@cache
def _orders(n: int) -> NDArray[np.int8]:
    return np.array(list(permutations(range(n))), dtype=np.int8)
