"""Scores for each value of an item attribute, and curves against a scale, such as calibration."""

from collections.abc import Iterator
from dataclasses import astuple

import numpy as np
import pandas as pd

from analysis.data.dataset import Dataset
from analysis.results.curves import SUMMARY
from analysis.results.descriptives import analyzed_in, arms_of
from analysis.spec.askings import EVERYTHING
from analysis.spec.comparing.sides import Side
from analysis.spec.layout import MOST_LEVELS, attribute_values
from analysis.spec.parts import Curve
from analysis.statistics import clustered_mean, summarize
from analysis.statistics.samples import Floats

POINTS = ["curve", "attribute", "value", "group", "answer", "answers", "participants", "mean", "low", "high"]


def _values(data: Dataset, attribute: str) -> list[str]:
    """Return the values to split by. A split with a fault, which the report names at its top, has none."""
    values = attribute_values(data.scorer.layouts).get(attribute, []) if attribute else []
    return values if len(values) <= MOST_LEVELS else []


def split_scores(data: Dataset) -> pd.DataFrame:
    """Return a row for each arm of each score, at each value of the attribute that it is split by."""
    rows, scorer = [], data.scorer
    for score in data.plan.scores:
        for value in _values(data, score.split_by):
            for arm in arms_of(score.key, scorer.layouts):
                members = analyzed_in(data, arm)
                found = scorer.values(score.key, (), arm.conditions, [f"{score.split_by}={value}"])
                rows.append((score.key, score.split_by, value, arm.name, *astuple(summarize(found[members]))))
    return pd.DataFrame(rows, columns=["score", "attribute", "value", "group", *SUMMARY])


def calibration_points(data: Dataset) -> pd.DataFrame:
    """Return a row for each point of each curve against a scale. Rows with no `attribute` cover all items."""
    rows = []
    for curve in data.plan.curves:
        if not curve.against:
            continue
        splits = [("", ""), *((curve.split_by, value) for value in _values(data, curve.split_by))]
        for attribute, value in splits:
            for arm in arms_of(curve.before, data.scorer.layouts):
                points = _points(data, curve, arm, [f"{attribute}={value}"] if attribute else [])
                rows += [(curve.key, attribute, value, arm.name, *point) for point in points]
    return pd.DataFrame(rows, columns=POINTS)


def _points(data: Dataset, curve: Curve, arm: Side, having: list[str]) -> Iterator[tuple[float, ...]]:
    """Yield each answer's code, the numbers of answers and of people, and the mean with its interval."""
    scope = EVERYTHING.narrowed((), arm.conditions, having)
    codes: set[int] = set()
    pairs: list[tuple[Floats, Floats]] = []
    for stratum in data.scorer.strata:
        if stratum.layout.group.key in arm.groups:
            for cell in stratum.layout.answers(curve.against):
                if cell.question:
                    codes.update(option.code for option in cell.question.options)
            trials = stratum.layout.trials(curve.before, scope)
            analyzed = data.exclusions.analyzed[stratum.rows]
            answers = stratum.by_trial(curve.against, trials, owner=curve.against)
            pairs.append((answers[:, analyzed], stratum.by_trial(curve.before, trials)[:, analyzed]))
    # An interval stops at the values that occur, so that a share's stays between 0 and 1.
    seen = np.concatenate([values.ravel() for _, values in pairs])
    ends = np.fmin.reduce(seen, initial=np.nan), np.fmax.reduce(seen, initial=np.nan)
    for code in sorted(codes):
        chosen = [np.where(answers == code, values, np.nan) for answers, values in pairs]
        totals = np.concatenate([np.nansum(each, axis=0) for each in chosen])
        counts = np.concatenate([np.count_nonzero(~np.isnan(each), axis=0) for each in chosen])
        mean = clustered_mean(totals, counts)
        yield (
            code,
            int(counts.sum()),
            int(np.count_nonzero(counts)),
            mean.value,
            *np.clip([mean.low, mean.high], *ends),
        )
