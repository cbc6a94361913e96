"""Conditions compared over single trials: y ~ condition + (1 | participant) + (1 | item)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.statistics.anova import PARTIAL_ETA, with_f
from analysis.statistics.intervals import t_interval
from analysis.statistics.result import Result, not_estimable
from analysis.statistics.samples import (
    NO_VARIATION_WITHIN,
    ONE_GROUP,
    TOO_FEW,
    Floats,
    Integers,
    noise,
    too_few,
)

if TYPE_CHECKING:
    from analysis.statistics.reml import Fit

TEST = "Linear mixed model"
MOST_ITEMS = 1000
SINGULAR_THETA = 1e-4


@dataclass(frozen=True)
class _Model:
    """The samples hold one mean per participant and condition."""

    samples: list[Floats]
    participants: int
    trials: int
    fit: "Fit | None"
    reason: str


def mixed_model(
    y: ArrayLike,
    condition: ArrayLike,
    participant: ArrayLike,
    item: ArrayLike,
    levels: Sequence[object] | None = None,
    *,
    alpha: float = 0.05,
) -> Result:
    """Two levels give t for the first minus the second, and more give F. Other conditions are left out."""
    return _overall(_model(y, condition, participant, item, levels), alpha)


def _overall(model: _Model, alpha: float) -> Result:
    k = len(model.samples)
    if model.fit is None:
        return not_estimable(TEST, model.reason, model.samples, model.participants, alpha)
    if k == 2:
        return _contrast(model, 0, 1, alpha)
    against_first = np.eye(k)[1:] - np.eye(k)[0]
    _, directions = np.linalg.eigh(against_first @ model.fit.covariance @ against_first.T)
    estimates, errors, dfs = np.array([model.fit.contrast(w) for w in directions.T @ against_first]).T
    # The F whose mean equals that of the independent squared t statistics (Fai and Cornelius, 1996).
    df2 = 2 + (k - 1) / float((1 / (dfs - 2)).sum()) if dfs.min() > 2 else min(2.0, float(dfs.mean()))
    f = float(((estimates / errors) ** 2).mean())
    p, note = float(special.fdtrc(k - 1, df2, f)), _note(model.fit, model.trials)
    result = Result(TEST, model.participants, p=p, note=note, alpha=alpha, samples=model.samples)
    return with_f(result, f, k - 1, df2, PARTIAL_ETA)


def mixed_contrasts(
    y: ArrayLike,
    condition: ArrayLike,
    participant: ArrayLike,
    item: ArrayLike,
    levels: Sequence[object] | None = None,
    *,
    alpha: float = 0.05,
) -> dict[tuple[int, int], Result]:
    """Every pair of levels, from one fit to them all. The p-values are not adjusted."""
    return _pairs(_model(y, condition, participant, item, levels), alpha)


def mixed_tests(
    y: ArrayLike,
    condition: ArrayLike,
    participant: ArrayLike,
    item: ArrayLike,
    levels: Sequence[object],
    *,
    alpha: float,
) -> tuple[Result, dict[tuple[int, int], Result]]:
    """Return what `mixed_model` and `mixed_contrasts` do, from one fit."""
    model = _model(y, condition, participant, item, levels)
    return _overall(model, alpha), _pairs(model, alpha)


def _pairs(model: _Model, alpha: float) -> dict[tuple[int, int], Result]:
    return {(i, j): _contrast(model, i, j, alpha) for i, j in combinations(range(len(model.samples)), 2)}


def _contrast(model: _Model, i: int, j: int, alpha: float) -> Result:
    samples = [model.samples[i], model.samples[j]]
    if model.fit is None:
        return not_estimable(TEST, model.reason, samples, model.participants, alpha)
    unit, sd = np.eye(len(model.samples)), model.fit.total_sd
    difference, se, df = model.fit.contrast(unit[i] - unit[j])
    return Result(
        TEST,
        model.participants,
        "t",
        difference / se,
        df,
        p=float(2 * special.stdtr(df, -abs(difference / se))),
        note=_note(model.fit, model.trials),
        alpha=alpha,
        samples=samples,
        find_difference=lambda: t_interval("Estimated difference", difference, se, df, alpha),
        find_effect=lambda: t_interval("Cohen's d (total SD)", difference / sd, se / sd, df, alpha, "d"),
    )


def _note(fit: "Fit", trials: int) -> str:
    note = f"{trials:,} trials, REML, Satterthwaite df"
    if fit.theta.min() < SINGULAR_THETA:
        return f"{note}; singular fit: a random intercept has no variance"
    return note


def _model(
    y: ArrayLike,
    condition: ArrayLike,
    participant: ArrayLike,
    item: ArrayLike,
    levels: Sequence[object] | None,
) -> _Model:
    from analysis.statistics import reml  # SciPy's optimizers are slow to import

    values, labels = np.asarray(y, dtype=float), np.asarray(condition)
    names = np.unique(labels).tolist() if levels is None else levels
    level = np.full(len(values), -1)
    for code, name in enumerate(names):
        level[labels == name] = code
    used = np.isfinite(values) & (level >= 0)
    values, level = values[used], level[used]
    _, person = np.unique(np.asarray(participant)[used], return_inverse=True)
    _, passage = np.unique(np.asarray(item)[used], return_inverse=True)
    samples = [_means(values[level == code], person[level == code]) for code in range(len(names))]
    reason = _obstacle(samples, values, level, person, passage)
    fit = None if reason else reml.fit(values, level, person, passage)
    if fit is None and not reason:
        reason = "participants, items and conditions explain the values exactly"
    return _Model(samples, int(person.max(initial=-1)) + 1, len(values), fit, reason)


def _means(values: Floats, person: Integers) -> Floats:
    """Return the mean of each person who has a value."""
    trials = np.bincount(person)
    return np.bincount(person, values)[trials > 0] / trials[trials > 0]


def _obstacle(
    samples: list[Floats], values: Floats, level: Integers, person: Integers, item: Integers
) -> str:
    """Return why the model cannot be fitted, or "" if it can be tried."""
    if len(samples) < 2:
        return ONE_GROUP
    if too_few(samples):
        return TOO_FEW
    k, people, items = (int(codes.max()) + 1 for codes in (level, person, item))
    if people == len(values):
        return "no participant has more than one trial"
    if items == len(values):
        return "no item was seen more than once"
    if np.count_nonzero(np.bincount(item * k + level)) == k:
        return "each condition has only one item"
    if min(people, items) > MOST_ITEMS:
        return f"there are more than {MOST_ITEMS:,} participants and more than {MOST_ITEMS:,} items"
    if all(values[level == code].std(ddof=1) <= noise(values) for code in range(k)):
        return NO_VARIATION_WITHIN
    return ""
