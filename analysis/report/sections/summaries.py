"""The sections that give means: the curves, and the scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.data.dataset import Dataset
from analysis.report import apa
from analysis.report.blocks import Figure, Section, Table, plot
from analysis.report.sections.within import within_figures
from analysis.results.curves import by_position, curves_of
from analysis.results.descriptives import reliability, sample, score_arms
from analysis.spec.describing import describe

SUMMARY_COLUMNS = ["n", "M", "SD", "95% CI", "Mdn"]


def summary_cells(row: Any) -> list[str]:
    interval = apa.interval(row.low, row.high)
    return [f"{row.n:,}", apa.amount(row.mean), apa.amount(row.sd), interval, apa.amount(row.median)]


def curves_figure(data: Dataset, points: pd.DataFrame) -> Figure | None:
    points = points[points["n"] > 0]
    if points.empty:
        return None
    curves = [curve for curve in curves_of(data) if curve.key in set(points["curve"])]
    pairs = [f"{c.title}: before is {c.before}, after is {c.after}." for c in curves if c.after]
    axis = "Position seen" if by_position(data) else "Item"
    draw = plot("curves", points, {curve.key: curve.title for curve in curves}, axis)
    note = " ".join(["Means of those analyzed, with 95% confidence intervals.", *pairs])
    return Figure("trust-curves", "Ratings from item to item", draw, note)


def curves_section(data: Dataset, points: pd.DataFrame, figure: Figure | None) -> Section:
    titles = {curve.key: curve.title for curve in curves_of(data)}
    two_points = (points["moment"] == "after").any()
    rows = [
        [titles[row.curve], row.group, row.item, *[row.moment] * int(two_points), *summary_cells(row)]
        for row in points.itertuples()
    ]
    words = ["Rating", "Group", "Position" if by_position(data) else "Item", *["Moment"] * int(two_points)]
    caption = "The points of the curves"
    table = Table("trust-curves", caption, [*words, *SUMMARY_COLUMNS], rows, "", len(words), folded=True)
    return Section(
        "curves", "Trust curves" if data.plan.curves else "Curves", [figure, table] if figure else []
    )


def scores_section(data: Dataset, summaries: pd.DataFrame) -> Section:
    gaps = ["missing", "partial"] if summaries[["missing", "partial"]].any(axis=None) else []
    rows = []
    for score in data.plan.scores:
        alpha = reliability(data, score) if score.kind == "scale" else None
        consistency = "not estimable" if alpha is None or np.isnan(alpha) else f"= {apa.fraction(alpha)}"
        title = f"{score.title}\n{describe(score, data.scorer.layouts)}"
        title += "" if alpha is None else f"\nCronbach's α {consistency}"
        for index, row in enumerate(summaries[summaries["score"] == score.key].itertuples()):
            counts = [f"{getattr(row, name):,}" for name in gaps]
            rows.append([title if index == 0 else score.title, row.group, *summary_cells(row), *counts])
    columns = ["Score", "Group or condition", *SUMMARY_COLUMNS, *map(str.capitalize, gaps)]
    note = (
        "Missing: analyzed, but without this score. Partial: left some of its questions blank."
        if gaps
        else ""
    )
    table = Table("scores", "Scores, with one value for each participant", columns, rows, note, 2)
    return Section("scores", "Scores", [table, *_distributions(data), *within_figures(data)] if rows else [])


def _distributions(data: Dataset) -> Iterator[Figure]:
    """A test of ranks compares whole distributions, which a table of means does not show."""
    ranked = {each.score for each in data.plan.comparisons if each.test in ("kruskal_wallis", "mann_whitney")}
    for score in data.plan.scores:
        samples = {arm.name: sample(data, arm) for arm in score_arms(data, score) if score.key in ranked}
        if any(map(len, samples.values())):
            draw = plot("histograms", samples, score.title)
            yield Figure(f"scores-{score.key}", score.title, draw, "How many participants have each value.")
