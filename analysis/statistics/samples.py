"""Preparing samples: missing values, floating-point noise and ranks.

In a batch, a sample is an array with a row for each study and a column for each participant, and NaN where
there is no value. `moments`, `noise`, `sizes` and `midranks` take such an array, or one study's values alone.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]

TOO_FEW = "a group has fewer than two participants with a value"
TOO_FEW_PAIRS = "fewer than two participants have every value"
ONE_GROUP = "there are fewer than two things to compare"
NO_VARIATION = "the values do not vary"
NO_VARIATION_WITHIN = "the values do not vary within groups"
NO_DIFFERENCE = "no participant has a difference"


class Moments(NamedTuple):
    n: Integers
    mean: Floats
    variance: Floats

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.variance)


class Ranks(NamedTuple):
    ranks: Floats
    has_ties: Mask


def present(values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=float).ravel()
    return array[np.isfinite(array)]


def one_study(samples: Iterable[ArrayLike]) -> list[Floats]:
    """Return the samples as a batch of one study."""
    return [np.asarray(sample, dtype=float).reshape(1, -1) for sample in samples]


def independent(samples: Sequence[Floats]) -> list[Floats]:
    """Return a batch's samples, each without the columns in which no study has a value."""
    return [_only(sample, np.isfinite(sample)) for sample in samples]


def matched(samples: Sequence[Floats]) -> list[Floats]:
    """Return a batch's samples, keeping only the participants who have a value in all of them."""
    complete = np.all([np.isfinite(sample) for sample in samples], axis=0)
    return [_only(sample, complete) for sample in samples]


def _only(sample: Floats, kept: Mask) -> Floats:
    """Return the sample with NaN where it is not kept, and without the columns that this leaves empty."""
    occupied = kept.any(axis=0)
    if not occupied.all():
        sample, kept = sample.compress(occupied, axis=1), kept.compress(occupied, axis=1)
    already_so = np.all(kept | np.isnan(sample))
    return sample if already_so else np.where(kept, sample, np.nan)


def sizes(sample: Floats) -> Integers:
    return sample.shape[-1] - np.isnan(sample).sum(axis=-1)


def total_size(samples: Sequence[Floats]) -> Integers:
    return np.sum([sizes(sample) for sample in samples], axis=0)


def too_few(samples: Sequence[Floats]) -> Mask:
    """Return, for each study, whether one of its samples has fewer than two values."""
    return np.min([sizes(sample) for sample in samples], axis=0) < 2


@np.errstate(divide="ignore", invalid="ignore")
def moments(sample: Floats) -> Moments:
    missing, n = np.isnan(sample), sizes(sample)
    deviations = np.where(missing, 0, sample)
    mean = deviations.sum(axis=-1) / n
    deviations -= mean[..., np.newaxis]
    deviations *= ~missing
    return Moments(n, mean, dot(deviations, deviations) / (n - 1))


def moments_by_group(groups: Sequence[Floats]) -> Floats:
    """Return the sizes, means and variances, each with a row for each group and a column for each study."""
    return np.stack([moments(group) for group in groups], axis=1)


def squares_between(weights: Floats, means: Floats) -> Floats:
    """Return each study's weighted sum of squares of its groups' means. Both have a row for each group."""
    centre = (weights * means).sum(axis=0) / weights.sum(axis=0)
    return (weights * (means - centre) ** 2).sum(axis=0)


def centred(sample: Floats) -> Floats:
    """Return each value's distance from its study's mean, and 0 where there is no value."""
    return np.where(np.isnan(sample), 0, sample - moments(sample).mean[..., np.newaxis])


def dot(first: Floats, second: Floats) -> Floats:
    """Return each study's sum of products."""
    return np.einsum("...i,...i->...", first, second)


def noise(*samples: Floats) -> Floats:
    """Return the largest gap that rounding could leave between equal values, as in 2/3 - 1/3 and 1 - 2/3."""
    largest = np.max([np.fmax.reduce(np.abs(sample), axis=-1, initial=0) for sample in samples], axis=0)
    return np.maximum(1e-9, 1e-13 * largest)


def midranks(values: Floats) -> Ranks:
    """Rank each study's values from 1. Values that differ only by noise share a rank, and NaN stays NaN."""
    # NumPy sorts much faster without NaN, and indexes faster by position in the flattened array.
    order = np.argsort(np.fmin(values, np.inf), axis=-1)
    order += np.arange(values.size).reshape(values.shape)[..., :1]
    ordered = values.take(order)
    ties_previous = np.zeros(values.shape, dtype=bool)
    ties_previous[..., 1:] = np.diff(ordered) <= noise(values)[..., np.newaxis]
    run_starts = np.flatnonzero(~ties_previous)
    run_lengths = np.diff(run_starts, append=values.size)
    run_ranks = run_starts % values.shape[-1] + (run_lengths + 1) / 2
    ranks = np.empty(values.size)
    ranks[order.ravel()] = np.repeat(run_ranks, run_lengths)
    ranks[np.isnan(values).ravel()] = np.nan
    return Ranks(ranks.reshape(values.shape), np.asarray(ties_previous.any(axis=-1)))
