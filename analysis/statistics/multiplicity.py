"""Adjusted p-values. A comparison that is not estimable (NaN) stays so and is no part of the family."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.statistics.samples import Floats


def holm(ps: ArrayLike) -> Floats:
    adjusted = np.array(ps, dtype=float)
    size = np.count_nonzero(~np.isnan(adjusted))
    order = np.argsort(adjusted)[:size]
    adjusted[order] = np.minimum(1, np.maximum.accumulate(adjusted[order] * np.arange(size, 0, -1)))
    return adjusted


def bonferroni(ps: ArrayLike) -> Floats:
    values = np.asarray(ps, dtype=float)
    return np.minimum(1, values * np.count_nonzero(~np.isnan(values)))
