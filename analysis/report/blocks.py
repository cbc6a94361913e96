"""What a report is made of. Each table and figure can be saved in several formats."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, ClassVar

from analysis.report import latex
from analysis.tables import csv_chunks


@dataclass(eq=False)
class Exhibit:
    FOLDER: ClassVar[str]
    FORMATS: ClassVar[dict[str, str]]

    name: str
    caption: str
    # Printed on each file too, as a file may travel without the report.
    stamp: str = field(default="", kw_only=True)

    def path(self, kind: str) -> str:
        # Names come from keys, which an edited bundle could make anything.
        return f"{self.FOLDER}/{re.sub(r'[^A-Za-z0-9_-]', '_', self.name)}.{kind}"


@dataclass(eq=False)
class Table(Exhibit):
    """Cells are text as shown. Lines after a cell's first are details."""

    FOLDER: ClassVar = "tables"
    FORMATS: ClassVar = {"csv": "CSV", "tex": "LaTeX"}

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    # How many columns hold words. The rest hold numbers.
    text_columns: int = 1
    folded: bool = False
    totals: Sequence[int] = ()

    def render(self, kind: str) -> bytes:
        if kind == "csv":
            stamps = [self.stamp] if self.stamp else []
            rows = ([*(cell.replace("\n", "; ") for cell in row), *stamps] for row in self.rows)
            return b"".join(csv_chunks([*self.columns, *["Note"] * len(stamps)], rows))
        note = f"{self.note} {self.stamp}"
        return latex.table(self.caption, note, self.columns, self.rows, self.text_columns).encode()


@dataclass(eq=False)
class Figure(Exhibit):
    FOLDER: ClassVar = "figures"
    FORMATS: ClassVar = {"svg": "SVG", "pdf": "PDF", "png": "PNG"}

    draw: Callable[[], Any]
    note: str = ""
    _rendered: dict[str, bytes] = field(default_factory=dict, repr=False)

    def render(self, kind: str) -> bytes:
        from analysis.report.canvas import save  # Matplotlib is slow to import

        if kind not in self._rendered:
            self._rendered[kind] = save(self.draw, kind, self.stamp)
        return self._rendered[kind]


def plot(kind: str, *arguments: Any) -> Callable[[], Any]:
    """A call of the function of this name in `plots`, put off so that tables alone load no Matplotlib."""
    return lambda: getattr(import_module("analysis.report.plots"), kind)(*arguments)


@dataclass
class Text:
    paragraphs: Sequence[str]
    heading: str = ""
    bullets: bool = False
    folded: bool = False


@dataclass
class Notice:
    heading: str
    text: str
    grave: bool = False


Block = Table | Figure | Text


@dataclass
class Section:
    name: str
    heading: str
    blocks: list[Block]
