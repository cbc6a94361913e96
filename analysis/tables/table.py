from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING

from analysis.batching import batches
from analysis.errors import InputError
from analysis.tables.guesses import Guessing, Reading
from analysis.tables.header import fold
from analysis.tables.numbers import (
    DECIMAL_MARK,
    decimal_mark_of,
    is_ambiguous,
    is_missing,
    likely_decimal_mark,
    parse_number,
)

if TYPE_CHECKING:
    import pandas as pd

Cells = tuple[str, ...]
ROWS_AT_ONCE = 1000


def sharing_cells(rows: Iterable[Sequence[str]]) -> list[Cells]:
    """Return the rows, with one string for equal cells that are near each other. That saves memory."""
    kept: list[Cells] = []
    for batch in batches(rows, ROWS_AT_ONCE):
        seen: dict[str, str] = {}
        kept += [tuple(map(seen.setdefault, cells, cells)) for cells in batch]
    return kept


@dataclass
class Table(Guessing):
    """A file's cells as exact text, with the line on which each row starts."""

    name: str
    columns: list[str]
    rows: Sequence[Cells] = field(repr=False)
    lines: list[int] = field(repr=False)
    reading: Reading = field(default_factory=Reading, repr=False, compare=False)

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def find(self, name: str) -> str | None:
        """Return the column of this name as the file spells it, if there is one."""
        if name in self.columns:
            return name
        return next((column for column in self.columns if fold(column) == fold(name)), None)

    def require(self, *names: str) -> None:
        if absent := [f"“{name}”" for name in names if self.find(name) is None]:
            raise InputError(f"{self.name} has no column {' or '.join(absent)}. {self.contents()}")

    def contents(self) -> str:
        """Return a sentence that lists the columns, for a message about one that is missing."""
        present = ", ".join(column[:40] for column in self.columns[:40])
        more = ", ..." if len(self.columns) > 40 else ""
        return f"It has: {present}{more}."

    def column(self, name: str) -> list[str]:
        self.require(name)
        return list(map(itemgetter(self.columns.index(self.find(name) or name)), self.rows))

    def narrowed(self, names: Iterable[str]) -> "Table":
        """Return a table of these columns alone, in memory."""
        columns = list(dict.fromkeys(names))
        places = [self.columns.index(name) for name in columns]
        rows = sharing_cells([row[place] for place in places] for row in self.rows)
        return Table(self.name, columns, rows, self.lines, self.reading)

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's line, and its cells by column."""
        for line, row in zip(self.lines, self.rows, strict=True):
            yield line, dict(zip(self.columns, row, strict=True))

    def number_reader(self, column: str, cells: Iterable[str]) -> Callable[[str], float]:
        """Return `parse_number` for a column with these cells, which settle what 2,400 means among them."""
        marked = [cell for cell in dict.fromkeys(cells) if "," in cell or "." in cell]
        shown = {mark for cell in marked if (mark := decimal_mark_of(cell))}
        open_to_both = [cell.strip() for cell in marked if is_ambiguous(cell)]
        if not open_to_both:
            return parse_number
        guessed = likely_decimal_mark(shown, open_to_both)
        example = open_to_both[0]
        decimal, whole = sorted((parse_number(example, mark) for mark in DECIMAL_MARK.options), key=abs)
        evidence = f"“{example}” could mean {decimal:g} or {whole:g}."
        guess = self.settle(DECIMAL_MARK, guessed, column=column, evidence=evidence)
        guess.evidence = f"“{example}” is read as {parse_number(example, guess.value):g}."
        # Reading a point as a thousands separator is rare enough to need a look.
        guess.doubtful = guess.value == "comma" and any("." in cell for cell in open_to_both)
        return partial(parse_number, decimal_mark=guess.value)

    def numbers(self, name: str) -> list[float | None]:
        """Return a column as numbers, with None where one is missing. Other text is an InputError."""
        cells = self.column(name)
        distinct = dict.fromkeys(cells)
        number = self.number_reader(name, distinct)
        values: dict[str, float | None] = {}
        causes = {}
        for cell in distinct:
            try:
                values[cell] = None if is_missing(cell) else number(cell)
            except ValueError as error:
                causes[cell] = error
        if causes:
            rows = zip(self.lines, cells, strict=True)
            problems = [f"line {line}: {causes[cell]}" for line, cell in rows if cell in causes]
            raise InputError.listing(f"{self.name}: the column “{name}” must hold numbers.", problems)
        return [values[cell] for cell in cells]

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows, columns=self.columns, dtype=object)
