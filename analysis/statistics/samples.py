"""Preparing samples: missing values, floating-point noise and ranks."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

TOO_FEW = "a group has fewer than two participants with a value"
TOO_FEW_PAIRS = "fewer than two participants have every value"
ONE_GROUP = "there are fewer than two things to compare"
NO_VARIATION = "the values do not vary"
NO_VARIATION_WITHIN = "the values do not vary within groups"


def present(values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=float).ravel()
    return array[np.isfinite(array)]


def complete(columns: Iterable[ArrayLike]) -> Floats:
    """One row per column, keeping the participants who have a value in every column."""
    rows = np.array([np.asarray(column, dtype=float) for column in columns], ndmin=2)
    return rows[:, np.isfinite(rows).all(axis=0)]


def too_few(groups: list[Floats]) -> str:
    """Why these groups cannot be compared, if their sizes are the cause."""
    if len(groups) < 2:
        return ONE_GROUP
    return TOO_FEW if min(map(len, groups)) < 2 else ""


def noise(*samples: Floats) -> float:
    """The largest gap that rounding alone could leave between equal values, as in 2/3 - 1/3 and 1 - 2/3."""
    return max(1e-9, *(1e-13 * np.abs(sample).max(initial=0) for sample in samples))


def sum_of_squares(values: Floats) -> float:
    centred = values - values.sum() / len(values)
    return float(centred @ centred)


def variance(values: Floats) -> float:
    return sum_of_squares(values) / (len(values) - 1)


def midranks(values: Floats) -> tuple[Floats, float]:
    """Ranks from 1, shared by values that differ only by noise, and the sum of t³ - t over such ties."""
    order = np.argsort(values, kind="stable")
    level = np.concatenate([[0], np.cumsum(np.diff(values[order]) > noise(values))])
    sizes = np.bincount(level).astype(float)
    ranks = np.empty(len(values))
    ranks[order] = (np.cumsum(sizes) - (sizes - 1) / 2)[level]
    return ranks, float((sizes**3 - sizes).sum())
