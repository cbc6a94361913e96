"""A rehearsal's figure and table as files."""

import base64
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from analysis.rehearsal.power import SIZES, Rehearsal
from analysis.rehearsal.summary import POINT_COLUMNS, points
from analysis.report import canvas
from analysis.report.canvas import COLOURS, MARKERS, MUTED, WIDTH
from analysis.tables import output_folder, write_csv

TICKS = (5, 10, 20, 50, 100, 200, 500, 1000, 2000)


def write_files(rehearsal: Rehearsal, folder: Path | str) -> None:
    with output_folder(folder, "power") as staging:
        write_csv(staging / "power.csv", POINT_COLUMNS, points(rehearsal))
        for kind in () if rehearsal.settings.sizes else ("svg", "pdf", "png"):
            (staging / f"power.{kind}").write_bytes(_saved(rehearsal, kind))


def figure_address(rehearsal: Rehearsal) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(_saved(rehearsal, 'svg')).decode()}"


def _saved(rehearsal: Rehearsal, kind: str) -> bytes:
    return canvas.save(lambda: _draw(rehearsal), kind, "Simulated")


def _draw(rehearsal: Rehearsal) -> Figure:
    curves = rehearsal.deciding[: len(COLOURS)]
    top = 0.3 + 0.21 * len(curves)
    figure = canvas.page(top + 3.4)
    axes = canvas.panel(figure, 0.75, top, WIDTH - 1, 2.8)
    for curve, colour, marker in zip(curves, COLOURS, MARKERS, strict=False):
        sizes, powers = zip(*((p.size, p.power) for p in curve.points), strict=True)
        title = canvas.clipped(curve.truth.comparison.title, 60)
        label = f"{title}: {canvas.clipped(curve.truth.contrast, 40)} ({canvas.clipped(curve.effect, 14)})"
        axes.plot(sizes, powers, color=colour, marker=marker, ms=4, lw=1.4, label=label, clip_on=False)
    axes.axhline(rehearsal.settings.target / 100, color=MUTED, ls="--", lw=1)
    largest = max(curve.sizes[-1] for curve in curves)
    axes.set(xscale="log", xlabel="People recruited per group", ylabel="Power")
    axes.set_xticks(TICKS, [f"{tick:,}" for tick in TICKS])
    axes.set(xlim=(0.9 * SIZES[0], 1.1 * largest), ylim=(0, 1))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    figure.legend(loc="upper left", bbox_to_anchor=(0.07, 1))
    return figure
