"""The sections on calibration, and on scores split by an attribute of the items."""

from collections.abc import Iterator
from math import nan

import pandas as pd

from analysis.report import apa
from analysis.report.blocks import Drawing, Figure, ReportPart, ReportSection, ReportTable
from analysis.report.sections.summaries import SUMMARY_COLUMNS, summary_cells
from analysis.spec.parts import Score
from analysis.spec.plan import Plan

POOLED = "Means of all answers, with 95% confidence intervals that allow for several answers from one person."


def splits_section(plan: Plan, splits: pd.DataFrame) -> ReportSection:
    blocks: list[ReportPart] = []
    for score in plan.scores:
        blocks += _split(score, splits[(splits["score"] == score.key) & (splits["n"] > 0)])
    return ReportSection("splits", "Scores by kind of item", blocks)


def _split(score: Score, rows: pd.DataFrame) -> Iterator[ReportPart]:
    if rows.empty:
        return
    name, caption = f"split-{score.key}", f"{score.title}, by {score.split_by}"
    arms, values = list(rows["group"].unique()), list(rows["value"].unique())
    found = {(row.value, row.group): (row.mean, row.low, row.high) for row in rows.itertuples()}
    lines = [(value, [found.get((value, arm), (nan, nan, nan)) for arm in arms]) for value in values]
    note = "Means over participants, with 95% confidence intervals."

    def draw() -> Drawing:
        from analysis.report import plots

        return plots.intervals(lines, arms, score.title, None)

    yield Figure(name, caption, draw, note)
    cells = [[str(row.value), str(row.group), *summary_cells(row)] for row in rows.itertuples()]
    columns = [score.split_by, "Group or condition", *SUMMARY_COLUMNS]
    yield ReportTable(name, caption, columns, cells, text_columns=2, folded=True)


def _calibration_figure(name: str, caption: str, plan: Plan, points: pd.DataFrame) -> Figure:
    curves = {curve.key: curve for curve in plan.curves}
    drawn = [curves[key] for key in dict.fromkeys(points["curve"])]
    x = _axis_name({curve.against for curve in drawn})
    y = _axis_name({curve.before for curve in drawn})
    points = points.sort_values("answer", kind="stable")
    marks = points.assign(item=points["answer"].astype(str), moment="before")

    def draw() -> Drawing:
        from analysis.report import plots

        return plots.curves(marks, {curve.key: curve.title for curve in drawn}, x, f"Mean of {y}")

    return Figure(name, caption, draw, POOLED)


def calibration_section(plan: Plan, points: pd.DataFrame) -> ReportSection:
    curves = {curve.key: curve for curve in plan.curves}
    blocks: list[ReportPart] = []
    for number, ((attribute, value), own) in enumerate(points.groupby(["attribute", "value"])):
        if not own["answers"].any():
            continue
        name = f"calibration-{number}" if number else "calibration"
        caption = f"Calibration where {attribute} is {value}" if attribute else "Calibration"
        blocks.append(_calibration_figure(name, caption, plan, own))
    rows = [
        [
            curves[str(row.curve)].title,
            f"{row.attribute}: {row.value}" if row.attribute else "All",
            str(row.group),
            *(f"{count:,}" for count in (row.answer, row.answers, row.participants)),
            apa.amount(row.mean),
            apa.interval(row.low, row.high),
        ]
        for row in points[points["answers"] > 0].itertuples()
    ]
    columns = ["Curve", "Items", "Group or condition", "Answer", "Answers", "People", "M", "95% CI"]
    table = ReportTable(
        "calibration",
        "The points of the calibration curves",
        columns,
        rows,
        POOLED,
        text_columns=3,
        folded=True,
    )
    return ReportSection("calibration", "Calibration", [*blocks, table] if blocks else [])


def _axis_name(names: set[str]) -> str:
    """Name an axis after its questions: aided_confidence and unaided_confidence give “confidence”."""
    endings = {name.partition("_")[2] or name for name in names}
    return " or ".join(sorted(endings if len(endings) < len(names) else names))
