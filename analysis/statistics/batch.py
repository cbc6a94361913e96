"""One test run on many studies at once. A single test is a batch of one study, so both share all their code.

The tests reach SciPy as `scipy.stats`, which loads that slow module only when a test is first run.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.statistics.result import Result, not_estimable
from analysis.statistics.samples import ONE_GROUP, Floats, Integers, Mask, present, sizes

# For each study, why it is not estimable, or "" if it is.
Reasons = NDArray[np.str_]

# A statistic that SciPy finds by subtraction can miss 0 by this much.
CANCELLATION = 1e-9


class BatchResults(NamedTuple):
    """`p` has an entry for each study, NaN where not estimable. `result(study)` gives all the rest."""

    p: Floats
    result: Callable[[int], Result]


def batch_of(results: Sequence[Result]) -> BatchResults:
    return BatchResults(np.array([result.p for result in results]), results.__getitem__)


def first_reason(*guards: tuple[Mask, str]) -> Reasons:
    """Return, for each study, the reason of the first guard that stops it."""
    return np.select([stopped for stopped, _ in guards], [reason for _, reason in guards], "")


def guarded(
    test: str,
    samples: Sequence[Floats],
    n: Integers,
    reasons: Reasons,
    p: Floats,
    alpha: float,
    describe: Callable[[int, Result], Result],
) -> BatchResults:
    """`describe(study, result)` adds the statistic and the estimates to an estimable study's result."""

    def result(study: int) -> Result:
        values, count = [present(sample[study]) for sample in samples], int(n[study])
        if reasons[study]:
            return not_estimable(test, str(reasons[study]), values, count, alpha)
        return describe(study, Result(test, count, p=float(p[study]), alpha=alpha, samples=values))

    return BatchResults(np.where(reasons == "", p, np.nan), result)


def nothing_to_compare(test: str, samples: Sequence[Floats], alpha: float) -> BatchResults:
    """Return the batch for one sample or none."""
    studies = [[present(row)] for row in samples[0]] if samples else [[]]
    return batch_of([not_estimable(test, ONE_GROUP, values, alpha=alpha) for values in studies])


def by_size(
    test: Callable[..., tuple[Floats, Floats]], samples: Sequence[Floats], chosen: Mask
) -> tuple[Floats, Floats]:
    """Return a SciPy test's statistic and p for the chosen studies, and NaN for the others.

    SciPy omits missing values one study at a time, which is slow. So it is called once for all the studies
    whose samples have the same sizes. To make those many, it is given a study's smallest sample first.
    """
    counts = np.array([sizes(sample) for sample in samples])
    packed = np.empty((*counts.shape, counts.max()))
    for target, sample, count in zip(packed, samples, counts, strict=True):
        target[np.arange(target.shape[1]) < count[:, np.newaxis]] = sample[~np.isnan(sample)]
    smallest_first = np.argsort(counts, axis=0, kind="stable")
    shapes = np.sort(counts, axis=0).T.tolist()
    alike = defaultdict(list)
    for study in np.flatnonzero(chosen).tolist():
        alike[tuple(shapes[study])].append(study)

    statistic, p = np.full((2, len(chosen)), np.nan)
    for shape, studies in alike.items():
        stacked = packed[smallest_first[:, studies], studies]
        arguments = [sample[:, :size] for sample, size in zip(stacked, shape, strict=True)]
        statistic[studies], p[studies] = test(*arguments, axis=-1)
    return statistic, p


def zero_restored(statistic: Floats, p: Floats) -> tuple[Floats, Floats]:
    """Give equal groups F or χ² = 0 and p = 1. SciPy can round to just below 0, where its p is NaN."""
    zero = np.abs(statistic) < CANCELLATION
    return np.where(zero, 0, statistic), np.where(zero, 1, p)
