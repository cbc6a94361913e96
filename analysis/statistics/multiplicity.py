"""Adjusted p-values of one family, or of a family in each row.

A comparison that is not estimable (NaN) stays so and is no part of the family.
"""

import numpy as np
from numpy.typing import ArrayLike

from analysis.statistics.samples import Floats, sizes


def holm(ps: ArrayLike) -> Floats:
    values = np.asarray(ps, dtype=float)
    # NaN sorts last, so it reaches no other p-value.
    order = np.argsort(values, axis=-1)
    tests_left = sizes(values)[..., np.newaxis] - np.arange(values.shape[-1])
    stepped = np.maximum.accumulate(np.take_along_axis(values, order, axis=-1) * tests_left, axis=-1)
    adjusted = np.empty_like(values)
    np.put_along_axis(adjusted, order, np.minimum(1, stepped), axis=-1)
    return adjusted


def bonferroni(ps: ArrayLike) -> Floats:
    values = np.asarray(ps, dtype=float)
    return np.minimum(1, values * sizes(values)[..., np.newaxis])
