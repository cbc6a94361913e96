"""Figures laid out by hand in inches, which is several times faster than Matplotlib's layout engines."""

import io
import logging
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

WIDTH = 9.0
INK, MUTED, LINE = "#1d2530", "#566170", "#dfe3e8"
# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442")
MARKERS = "osD^vPX*"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "grid.color": LINE,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "pdf.fonttype": 42,
}
# Without dates, the same data gives the same bytes.
METADATA: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}

# Matplotlib's settings are global, and a server draws in several threads.
_drawing = threading.Lock()
logging.getLogger("fontTools").setLevel(logging.ERROR)


def save(draw: Callable[[], Figure], kind: str, stamp: str) -> bytes:
    with _drawing, mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure, stream = draw(), io.BytesIO()
        figure.text(0.995, 0.005, stamp, ha="right", va="bottom", color=MUTED, size=8, style="italic")
        figure.savefig(stream, format=kind, dpi=200, metadata=METADATA[kind])
        return stream.getvalue()


def page(height: float) -> Figure:
    return Figure((WIDTH, height), facecolor="white")


def panel(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    whole = figure.get_figheight()
    return figure.add_axes((left / WIDTH, 1 - (top + height) / whole, width / WIDTH, height / whole))


def heading(axes: Axes, text: str) -> None:
    """Unlike a title, plain text makes Matplotlib measure no ticks to place it."""
    axes.set_title("", y=1)
    axes.annotate(text, (0, 1), (0, 6), xycoords="axes fraction", textcoords="offset points", weight="bold")


def clipped(text: str, width: int, lines: int = 1) -> str:
    # Control characters would make the SVG invalid.
    printable = "".join(character if character.isprintable() else " " for character in text)
    if lines == 1:
        return printable if len(printable) <= width else printable[: width - 1] + "…"
    return "\n".join(textwrap.wrap(printable, width, max_lines=lines, placeholder="…"))


def legend_shape(labels: Sequence[str]) -> tuple[int, float]:
    """How many columns fit, and the height that they take."""
    widths = [0.07 * len(clipped(label, 60)) + 0.55 for label in labels]
    columns = len(labels) if sum(widths) <= WIDTH else max(1, int(WIDTH / max(widths)))
    return columns, 0.21 * -(-len(labels) // columns) + 0.2


def legend(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    texts = [clipped(label, 60) for label in labels]
    figure.legend(handles, texts, loc="upper center", ncols=legend_shape(labels)[0], handlelength=1.6)
