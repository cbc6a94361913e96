"""The plot of fluency by adequacy, or a histogram where there is only one of them, as shapes for a template.

Translations are gathered into cells, so the plot's size does not grow with the collection's.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from stimuli.selection.filters import SCORE_NAMES
from stimuli.selection.overview import Overview

CELLS = 20
LEFT, TOP, WIDTH, HEIGHT = 50, 10, 300, 240


class Axis(NamedTuple):
    score: str
    low: float
    high: float

    @property
    def title(self) -> str:
        return SCORE_NAMES.get(self.score, self.score)

    def ticks(self, start: float, length: float) -> list[tuple[float, str]]:
        span = self.high - self.low
        unit = 10 ** math.floor(math.log10(span / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 6)
        values = (n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1))
        return [(round(start + length * (v - self.low) / span, 1), f"{v:,g}") for v in values]


class Mark(NamedTuple):
    """A circle's centre and radius, or a bar's corner and height."""

    x: float
    y: float
    size: float
    label: str
    translations: int
    # The lowest and highest score in its cell, for each axis.
    bounds: dict[str, tuple[float, float]]


class Plot(NamedTuple):
    x: Axis
    y: Axis
    marks: list[Mark]
    is_histogram: bool

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        return self.x.ticks(LEFT, WIDTH)

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        return self.y.ticks(TOP + HEIGHT, -HEIGHT)


def plot(held: Overview, scores: Sequence[str], points: Iterable[Sequence[Any]]) -> Plot | None:
    """Each point is a key, a label and a value for each score. Fluency comes first and runs upward."""
    if not scores:
        return None
    axes = [
        Axis(score, low, high if high > low else low + 1)
        for score in scores
        for low, high in [held.scale(score)]
    ]
    y, x = axes[0], axes[-1]
    x_factor, y_factor = (CELLS / (axis.high - axis.low) for axis in (x, y))
    cells = defaultdict(list)
    for point in points:
        if point[2] is not None and point[-1] is not None:
            cells[int((point[-1] - x.low) * x_factor), int((point[2] - y.low) * y_factor)].append(point)
    # The highest score belongs to the last cell.
    for column, row in [cell for cell in cells if CELLS in cell]:
        cells[min(column, CELLS - 1), min(row, CELLS - 1)] += cells.pop((column, row))
    if not cells:
        return None
    tallest = max(map(len, cells.values()))
    marks = []
    for (column, row), members in sorted(cells.items()):
        _, labels, *values = zip(*members, strict=True)
        bounds = {score: (min(each), max(each)) for score, each in zip(scores, values, strict=True)}
        # Each label's mark is drawn over the larger ones, and as large as it and the smaller ones together.
        remaining = len(members)
        for label, size in Counter(labels).most_common():
            place = _bar(column, remaining / tallest) if x is y else _circle(column, row, remaining / tallest)
            across, down, extent = (round(number, 1) for number in place)
            marks.append(Mark(across, down, extent, label, size, bounds))
            remaining -= size
    return Plot(x, Axis("Translations", 0, max(tallest, 1)) if x is y else y, marks, x is y)


def _bar(column: int, share: float) -> tuple[float, float, float]:
    height = max(1.5, HEIGHT * share)
    return LEFT + WIDTH * column / CELLS + 1, TOP + HEIGHT - height, height


def _circle(column: int, row: int, share: float) -> tuple[float, float, float]:
    centre = LEFT + WIDTH * (column + 0.5) / CELLS, TOP + HEIGHT * (1 - (row + 0.5) / CELLS)
    return *centre, 1.6 + 5.4 * math.sqrt(share)
