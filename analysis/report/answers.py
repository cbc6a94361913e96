"""The sections that describe answers and scores."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.curves import by_position, curves_of
from analysis.dataset import Dataset
from analysis.describing import describe
from analysis.descriptives import Asked, reliability
from analysis.design import NUMBER_KINDS, ONE_OPTION_KINDS
from analysis.report import apa
from analysis.report.blocks import Block, Figure, Section, Table, plot
from analysis.statistics import summarize

MOST_BARS = 30
MOST_OPTIONS_IN_A_FIGURE = 12


def _interval(row: Any) -> str:
    return apa.ABSENT if np.isnan(row.low) else f"[{apa.amount(row.low)}, {apa.amount(row.high)}]"


def _summary_cells(row: Any) -> list[str]:
    return [f"{row.n:,}", apa.amount(row.mean), apa.amount(row.sd), _interval(row), apa.amount(row.median)]


SUMMARY_COLUMNS = ["n", "M", "SD", "95% CI", "Mdn"]


def _share(count: int, n: int) -> str:
    return f"{count / n:.1%} ({count:,})" if n else apa.ABSENT


def background_section(questions: Sequence[Asked]) -> Section:
    blocks = [block for asked in questions if asked.items == [""] for block in _question(asked)]
    return Section("background", "Background and questionnaires", blocks)


def answers_section(questions: Sequence[Asked]) -> Section:
    blocks = [block for asked in questions if asked.items != [""] for block in _question(asked)]
    return Section("answers", "Answers to the items", blocks)


def _question(asked: Asked) -> Iterator[Block]:
    kind, about_items = asked.question.kind, asked.items != [""]
    caption = f"{asked.text} ({asked.key})" if asked.text else asked.key
    arms = [arm.name for arm in asked.arms]
    answered = any(len(answers) for each in asked.answers.values() for answers in each)
    if answered and kind in NUMBER_KINDS:
        pooled = {arm: np.concatenate([asked.answers[i, arm][0] for i in asked.items]) for arm in arms}
        note = "Every answer counts, so n is the number of answers." if about_items else ""
        yield Figure(f"answers-{asked.key}", caption, plot("histograms", pooled, asked.key), note)
    elif (
        answered
        and about_items
        and kind in ONE_OPTION_KINDS
        and len(asked.labels) <= MOST_OPTIONS_IN_A_FIGURE
    ):
        yield _bars(asked, caption)
    if kind not in NUMBER_KINDS and not (about_items and kind == "scale"):
        yield _options_table(asked, caption)
    else:
        yield _means_table(asked, caption)


def _bars(asked: Asked, caption: str) -> Figure:
    rows = [(item, arm, asked.counts(item, arm)[0]) for item, arm in asked.answers]
    rows, note = [row for row in rows if any(row[2])], ""
    if len(rows) > MOST_BARS:
        arms = dict.fromkeys(arm for _, arm, _ in rows)
        rows = [("", arm, np.sum([r[2] for r in rows if r[1] == arm], axis=0).tolist()) for arm in arms]
        note = "Pooled over items, so n is the number of answers."
    draw = plot("shares", rows, list(asked.labels.values()), asked.question.kind == "scale")
    return Figure(f"answers-{asked.key}", caption, draw, note)


def _options_table(asked: Asked, caption: str) -> Table:
    ranking, about_items = asked.question.kind == "ranking", asked.items != [""]
    rows = []
    for (item, arm), answers in asked.answers.items():
        counts, n = asked.counts(item, arm)
        cells = (
            [apa.mean_and_sd(summarize(a)) for a in answers] if ranking else [_share(c, n) for c in counts]
        )
        if n or not about_items:
            rows.append([*[item] * about_items, arm, *cells, f"{n:,}"])
    totals = []
    if not (about_items or ranking) and len(asked.arms) > 1 and not any(a.conditions for a in asked.arms):
        each, sizes = zip(*(asked.counts("", arm.name) for arm in asked.arms), strict=True)
        rows.append(
            ["All", *(_share(count, sum(sizes)) for count in np.sum(each, axis=0)), f"{sum(sizes):,}"]
        )
        totals = [len(rows) - 1]
    columns = [*["Item"] * about_items, _arm_heading(asked), *asked.labels.values(), "n"]
    note = "Mean rank (SD), where 1 is first." if ranking else ""
    return Table(f"answers-{asked.key}", caption, columns, rows, note, 1 + about_items, about_items, totals)


def _means_table(asked: Asked, caption: str) -> Table:
    about_items = asked.items != [""]
    rows = [
        [*[item] * about_items, arm, *_summary_cells(summarize(answers[0]))]
        for (item, arm), answers in asked.answers.items()
        if len(answers[0]) or not about_items
    ]
    columns = [*["Item"] * about_items, _arm_heading(asked), *SUMMARY_COLUMNS]
    return Table(f"answers-{asked.key}", caption, columns, rows, "", 1 + about_items, about_items)


def _arm_heading(asked: Asked) -> str:
    return "Group or condition" if any(arm.conditions for arm in asked.arms) else "Group"


def curves_figure(data: Dataset, points: pd.DataFrame) -> Figure | None:
    points = points[points["n"] > 0]
    if points.empty:
        return None
    curves = [curve for curve in curves_of(data) if curve.key in set(points["curve"])]
    pairs = [f"{c.title}: before is {c.before}, after is {c.after}." for c in curves if c.after]
    axis = "Position seen" if by_position(data) else "Item"
    draw = plot("curves", points, {curve.key: curve.title for curve in curves}, axis)
    note = " ".join(["Means of those analyzed, with 95% confidence intervals.", *pairs])
    return Figure("trust-curves", "Ratings from item to item, by group", draw, note)


def curves_section(data: Dataset, points: pd.DataFrame, figure: Figure | None) -> Section:
    titles = {curve.key: curve.title for curve in curves_of(data)}
    two_points = (points["moment"] == "after").any()
    rows = [
        [titles[row.curve], row.group, row.item, *[row.moment] * int(two_points), *_summary_cells(row)]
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
            rows.append([title if index == 0 else score.title, row.group, *_summary_cells(row), *counts])
    columns = ["Score", "Group or condition", *SUMMARY_COLUMNS, *map(str.capitalize, gaps)]
    note = (
        "Missing: analyzed, but without this score. Partial: scored from only some answers." if gaps else ""
    )
    table = Table("scores", "Scores, with one value for each participant", columns, rows, note, 2)
    return Section("scores", "Scores", [table] if rows else [])
