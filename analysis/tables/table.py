from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING

from analysis.batching import batches
from analysis.errors import InputError
from analysis.tables.header import fold
from analysis.tables.numbers import is_missing, parse_number, shows_decimal_comma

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
class Table:
    """A file's cells as exact text, with the line on which each row starts."""

    name: str
    columns: list[str]
    rows: Sequence[Cells] = field(repr=False)
    lines: list[int] = field(repr=False)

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
        return Table(self.name, columns, rows, self.lines)

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's line, and its cells by column."""
        for line, row in zip(self.lines, self.rows, strict=True):
            yield line, dict(zip(self.columns, row, strict=True))

    def numbers(self, name: str) -> list[float | None]:
        """Return a column as numbers, with None where one is missing. Other text is an InputError."""
        cells = self.column(name)
        distinct = set(cells)
        decimal_comma = any(map(shows_decimal_comma, distinct))
        values: dict[str, float | None] = {}
        causes = {}
        for cell in distinct:
            try:
                values[cell] = None if is_missing(cell) else parse_number(cell, decimal_comma=decimal_comma)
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
