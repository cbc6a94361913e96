"""The report's kinds of figure. They take plain numbers and know nothing of studies."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis.report import apa, canvas
from analysis.report.canvas import COLOURS, INK, LINE, MARKERS, MUTED, WIDTH, clipped

PANELS_IN_A_ROW = 3
MOST_ITEM_LABELS = 12
Interval = tuple[float, float, float]


def _style(index: int) -> dict[str, str]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def curves(
    points: pd.DataFrame, titles: Mapping[str, str], axis: str, measure: str = "Mean rating"
) -> Figure:
    """A panel for each group. Where an item has two points, the first is hollow."""
    groups, two_points = list(dict.fromkeys(points["group"])), (points["moment"] == "after").any()
    handles = [Line2D([], [], **_style(index)) for index in range(len(titles))]  # type: ignore[arg-type]
    labels = list(titles.values())
    if two_points:
        handles += [Line2D([], [], color=MUTED, marker="o", mfc=fill, ls="") for fill in ("white", MUTED)]
        labels += ["Before", "After"]
    across = 2 if len(groups) == 4 else min(len(groups), PANELS_IN_A_ROW)
    top, step = canvas.legend_shape(labels)[1] + 0.3, (WIDTH - 0.7) / across
    figure = canvas.page(top + 3.3 * -(-len(groups) // across) - 0.1)
    ends = points[["mean", "low", "high"]].to_numpy()
    margin = 0.06 * (np.nanmax(ends) - np.nanmin(ends)) or 0.5
    for index, group in enumerate(groups):
        axes = canvas.panel(
            figure, 0.7 + index % across * step, top + index // across * 3.3, step - 0.15, 2.5
        )
        own = points[points["group"] == group]
        _curve_panel(axes, own, list(titles), two_points)
        canvas.heading(axes, clipped(group, 20) + (f" (n = {own['n'].max():,})" if "n" in own else ""))
        axes.set(ylim=(np.nanmin(ends) - margin, np.nanmax(ends) + margin), xlabel=axis)
        axes.tick_params(axis="y", length=0, labelleft=index % across == 0)
        axes.set_ylabel("" if index % across else clipped(measure, 40))
    canvas.legend(figure, handles, labels)
    return figure


def _curve_panel(axes: Axes, points: pd.DataFrame, keys: list[str], two_points: bool) -> None:
    items = {item: place for place, item in enumerate(dict.fromkeys(points["item"]))}
    for index, key in enumerate(keys):
        own = points[points["curve"] == key]
        after = (own["moment"] == "after").to_numpy()
        x = own["item"].map(items).to_numpy(float) + two_points * np.where(after, 0.2, -0.2)
        x += 0.09 * (index - (len(keys) - 1) / 2)
        mean, style, order = own["mean"].to_numpy(), _style(index), np.argsort(x)
        axes.vlines(x, own["low"].to_numpy(), own["high"].to_numpy(), style["color"], lw=1, alpha=0.55)
        axes.plot(x[order], mean[order], color=style["color"], lw=1.4)
        for chosen, fill in ((~after, "white" if two_points else style["color"]), (after, style["color"])):
            axes.plot(x[chosen], mean[chosen], ls="", ms=5, mfc=fill, **style)  # type: ignore[arg-type]
    labelled = list(items)[:: -(-len(items) // MOST_ITEM_LABELS)]
    crowded = sum(len(item) + 1 for item in labelled) > 13 * axes.get_position().width * WIDTH
    texts = [clipped(item, 8) for item in labelled] if crowded else labelled
    axes.set_xticks([items[item] for item in labelled], texts, rotation=35 * crowded, size=9 - 2 * crowded)
    axes.set_xlim(-0.55, len(items) - 0.45)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y")


def shares(rows: Sequence[tuple[str, str, Sequence[int]]], labels: Sequence[str], ordered: bool) -> Figure:
    """A bar for each (item, arm, counts), divided among the labels."""
    count = len(labels)
    if ordered or count > len(COLOURS):
        colours = colormaps["YlGnBu"](np.linspace(0.15, 0.9, count))
    else:
        colours = to_rgba_array(COLOURS[:count])
    starts = [index > 0 and row[0] != rows[index - 1][0] for index, row in enumerate(rows)]
    ys = np.arange(len(rows)) + 0.5 * np.cumsum(starts)
    top, height = canvas.legend_shape(labels)[1], 0.24 * (ys[-1] + 1)
    item_room, arm_room = (0.08 * min(24, max(len(row[part]) for row in rows)) + 0.15 for part in (0, 1))
    figure, width = canvas.page(top + height + 0.2), WIDTH - item_room - arm_room - 0.9
    axes = canvas.panel(figure, item_room + arm_room + 0.1, top, width, height)
    boxes, fills = [], []
    for index, (y, (item, arm, counts)) in enumerate(zip(ys, rows, strict=True)):
        edges = np.cumsum([0, *counts]) / max(sum(counts), 1)
        for left, right, colour in zip(edges[:-1], edges[1:], colours, strict=True):
            boxes.append([(left, y - 0.44), (right, y - 0.44), (right, y + 0.44), (left, y + 0.44)])
            fills.append(colour)
            if right - left >= 0.07:
                ink = INK if colour[:3] @ [0.3, 0.59, 0.11] > 0.5 else "white"
                axes.text(
                    (left + right) / 2,
                    y,
                    f"{apa.number(100 * (right - left), 0)}%",
                    ha="center",
                    va="center",
                    c=ink,
                    size=8,
                )
        if index == 0 or starts[index]:
            axes.text(-(item_room + arm_room) / width, y, clipped(item, 24), va="center", weight="bold")
        axes.text(-0.01, y, clipped(arm, 24), ha="right", va="center")
        axes.text(1.01, y, f"n = {sum(counts):,}", va="center", c=MUTED, size=8)
    axes.add_collection(PolyCollection(boxes, facecolors=fills, edgecolors="white", linewidths=0.8))
    axes.set(xlim=(0, 1), ylim=(ys[-1] + 0.5, -0.5))
    axes.set_axis_off()
    canvas.legend(figure, [Patch(color=colour) for colour in colours], labels)
    return figure


def intervals(
    rows: Sequence[tuple[str, Sequence[Interval]]], series: Sequence[str], axis: str, reference: float | None
) -> Figure:
    """A row for each label, with a (value, low, high) for each series."""
    top, height = canvas.legend_shape(series)[1], (0.2 + 0.13 * len(series)) * len(rows)
    figure = canvas.page(top + height + 0.65)
    left = min(4.0, 0.5 + 0.07 * max(len(line) for label, _ in rows for line in label.split("\n")))
    axes = canvas.panel(figure, left, top, WIDTH - left - 0.3, height)
    handles = []
    for index in range(len(series)):
        value, low, high = np.array([estimates[index] for _, estimates in rows]).T
        y, style = (
            np.arange(len(rows)) + min(0.22, 0.8 / len(series)) * (index - (len(series) - 1) / 2),
            _style(index),
        )
        axes.hlines(y, low, high, style["color"], lw=1.3)
        handles += axes.plot(value, y, ls="", ms=4.5, **style)  # type: ignore[arg-type]
    for place, (label, _) in enumerate(rows):
        text = "\n".join(clipped(line, 56) for line in label.split("\n"))
        axes.text(-0.02, place, text, ha="right", va="center", size=8.5, transform=axes.get_yaxis_transform())
    axes.hlines(np.arange(1, len(rows)) - 0.5, 0, 1, LINE, lw=0.6, transform=axes.get_yaxis_transform())
    if reference is not None:
        axes.axvline(reference, color=MUTED, lw=0.8, ls="--")
    axes.set(ylim=(len(rows) - 0.5, -0.5), yticks=[], xlabel=axis)
    axes.spines["left"].set_visible(False)
    canvas.legend(figure, handles, series)
    return figure


def histograms(samples: Mapping[str, np.ndarray], axis: str) -> Figure:
    """One histogram for each arm, stacked on one scale."""
    everything = np.concatenate(list(samples.values()))
    low, high = everything.min(), everything.max()
    whole = (everything % 1 == 0).all() and high - low <= 30
    # A mean of a few items takes a few values, and each gets a bar of its own.
    step = 1 if whole else np.diff(np.unique(everything.round(9))).min(initial=high - low or 1)
    few = high - low <= 30 * step
    edges = np.arange(low - step / 2, high + step, step) if few else np.histogram_bin_edges(everything, 20)
    heights = {arm: np.histogram(values, edges)[0] / max(len(values), 1) for arm, values in samples.items()}
    tallest = 1.15 * max(shares.max() for shares in heights.values())
    figure = canvas.page(0.7 * len(samples) + 0.8)
    axes = canvas.panel(figure, 2.0, 0.15, WIDTH - 2.3, 0.7 * len(samples))
    for place, (arm, shares) in enumerate(heights.items()):
        axes.stairs(shares / tallest - place, edges, baseline=-place, fill=True, color=COLOURS[0], alpha=0.8)
        axes.axhline(-place, color=LINE, lw=0.8)
        text = f"{clipped(arm, 24)}\nn = {len(samples[arm]):,}"
        axes.text(-0.02, 0.4 - place, text, ha="right", va="center", transform=axes.get_yaxis_transform())
    axes.set(ylim=(1 - len(samples), 1), yticks=[], xlabel=clipped(axis, 90))
    axes.spines["left"].set_visible(False)
    return figure


def bars(means: Mapping[str, Interval], people: np.ndarray, axis: str, order: Sequence[str]) -> Figure:
    """A bar for each (mean, low, high), and a line across them for each row of `people`.

    A name's place in `order` sets its colour, so that it keeps it from figure to figure.
    """
    figure = canvas.page(3.5)
    axes = canvas.panel(figure, 0.8, 0.15, WIDTH - 1.1, 2.7)
    places, (mean, low, high) = np.arange(len(means)), np.array(list(means.values())).T
    axes.bar(places, mean, 0.6, color=[_style(order.index(name))["color"] for name in means], alpha=0.55)
    axes.plot(places, people.T, color=MUTED, lw=0.5, alpha=0.3 if len(people) > 12 else 0.8)
    axes.vlines(places, low, high, INK, lw=2.5, zorder=3)
    room = 80 // len(means)
    labels = [f"{clipped(name, room)}\n{apa.amount(value)}" for name, value in zip(means, mean, strict=True)]
    axes.set_xticks(places, labels)
    axes.set_ylabel(clipped(axis, 45))
    axes.tick_params(length=0)
    return figure
