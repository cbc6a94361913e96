"""Figures for scores that a plan compares between conditions that the same people met."""

from collections.abc import Iterator

import numpy as np

from analysis.data.dataset import Dataset
from analysis.report.blocks import Figure, plot
from analysis.statistics import summarize

NOTE = (
    "Bars are means of those with a value in every condition, with 95% confidence intervals. "
    "Each thin line is one participant{}."
)
MOST_LINES = 60


def within_figures(data: Dataset) -> Iterator[Figure]:
    compared = {each.score: each for each in reversed(data.plan.comparisons) if each.kind == "conditions"}
    for score in (score for score in data.plan.scores if score.key in compared):
        comparison = compared[score.key]
        met = (trial.condition for layout in data.scorer.layouts for trial in layout.trials(score.key))
        conditions = comparison.conditions or list(dict.fromkeys(filter(None, met)))
        if len(conditions) < 2:
            continue
        values = np.column_stack([data.scorer.values(score.key, (), (key,)) for key in conditions])
        members = data.scorer.in_groups(comparison.groups) if comparison.groups else True
        values = values[data.exclusions.analyzed & members & ~np.isnan(values).any(axis=1)]
        if len(values):
            means = [(each.mean, each.low, each.high) for each in map(summarize, values.T)]
            order = list(dict.fromkeys([*data.scorer.layouts[0].conditions, *conditions]))
            draw = plot(
                "bars", dict(zip(conditions, means, strict=True)), values[:MOST_LINES], score.title, order
            )
            note = NOTE.format(f", of the first {MOST_LINES}" if len(values) > MOST_LINES else "")
            yield Figure(f"conditions-{score.key}", f"{score.title} (n = {len(values):,})", draw, note)
