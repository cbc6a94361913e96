"""The plot of fluency by adequacy, or a histogram where there is only one of them, as shapes for a template.

Translations are gathered into cells, so the plot's size does not grow with the collection's.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stimuli.selection.filters import SCORE_NAMES
from stimuli.selection.overview import Holdings

CELLS = 20
LEFT, TOP, WIDTH, HEIGHT = 50, 10, 300, 240
# A translation's key, its label and a value for each score.
Point = tuple[int, str, *tuple[float | None, ...]]


class Axis(NamedTuple):
    score: str
    low: float
    high: float

    @property
    def title(self) -> str:
        return SCORE_NAMES.get(self.score, self.score)

    def ticks(self, start: float, length: float) -> list[tuple[float, str]]:
        """Return the position and text of each tick, on a line of this length that begins at `start`."""
        span = self.high - self.low
        unit = 10 ** math.floor(math.log10(span / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 6)
        ticks = []
        for multiple in range(math.ceil(self.low / step), math.floor(self.high / step) + 1):
            value = multiple * step
            position = start + length * (value - self.low) / span
            ticks.append((round(position, 1), f"{value:,g}"))
        return ticks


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


def plot(held: Holdings, scores: Sequence[str], points: Iterable[Point]) -> Plot | None:
    """Return the plot, or None if there is nothing to draw. Of two scores, the first runs upward."""
    if not scores:
        return None
    y, x = _axis(held, scores[0]), _axis(held, scores[-1])
    is_histogram = len(scores) == 1
    cells = _cells(points, x, y)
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
            share = remaining / tallest
            place = _bar(column, share) if is_histogram else _circle(column, row, share)
            across, down, extent = (round(number, 1) for number in place)
            marks.append(Mark(across, down, extent, label, size, bounds))
            remaining -= size
    if is_histogram:
        y = Axis("Translations", 0, tallest)
    return Plot(x, y, marks, is_histogram)


def _axis(held: Holdings, score: str) -> Axis:
    low, high = held.scale(score)
    return Axis(score, low, high if high > low else low + 1)


def _cells(points: Iterable[Point], x: Axis, y: Axis) -> dict[tuple[int, int], list[Point]]:
    """The points that have both scores, by the column and row of their cell."""
    x_factor, y_factor = (CELLS / (axis.high - axis.low) for axis in (x, y))
    cells = defaultdict(list)
    for point in points:
        values = point[2:]
        upward, across = values[0], values[-1]
        if upward is not None and across is not None:
            cells[int((across - x.low) * x_factor), int((upward - y.low) * y_factor)].append(point)
    # The highest score belongs to the last cell.
    for column, row in [cell for cell in cells if CELLS in cell]:
        cells[min(column, CELLS - 1), min(row, CELLS - 1)] += cells.pop((column, row))
    return cells


def _bar(column: int, share: float) -> tuple[float, float, float]:
    """Return the left, top and height of a bar that is this share of the tallest."""
    height = max(1.5, HEIGHT * share)
    return LEFT + WIDTH * column / CELLS + 1, TOP + HEIGHT - height, height


def _circle(column: int, row: int, share: float) -> tuple[float, float, float]:
    """Return the centre's x and y, and the radius, of a circle that is this share of the largest."""
    centre = LEFT + WIDTH * (column + 0.5) / CELLS, TOP + HEIGHT * (1 - (row + 0.5) / CELLS)
    return *centre, 1.6 + 5.4 * math.sqrt(share)
