"""CSV in which text stays text and numbers stay numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING

from analysis.tables.formulas import guard
from analysis.tables.writing.cells import Cells, Rows, columns_and_rows

if TYPE_CHECKING:
    import pandas as pd

# Without the mark, Excel reads UTF-8 as a Windows code page.
BOM = b"\xef\xbb\xbf"
CHARACTERS_AT_ONCE = 60_000
Target = Path | IO[bytes]

# Semicolons and tabs are quoted too, as some spreadsheets split there.
_needs_quotes = re.compile(r'[",;|\t\r\n]').search


def csv_cell(text: str) -> str:
    text = guard(text)
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def csv_cells() -> Cells:
    """Return a new memory of each value's form in CSV."""
    return Cells(csv_cell, repr)


def csv_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Yield a CSV file in pieces."""
    return _chunks(_lines(chain([columns], rows)))


def _lines(rows: Rows) -> Iterator[str]:
    cells_of = csv_cells().of
    # A reader would skip an empty line.
    return (",".join(cells_of(row)) or '""' for row in rows)


def _chunks(lines: Iterable[str]) -> Iterator[bytes]:
    yield BOM
    waiting, size = [], 0
    for line in lines:
        waiting.append(line)
        size += len(line)
        if size > CHARACTERS_AT_ONCE:
            yield _encoded(waiting)
            waiting, size = [], 0
    if waiting:
        yield _encoded(waiting)


def _encoded(lines: list[str]) -> bytes:
    return ("\n".join(lines) + "\n").encode()


def write_csv(target: Target, columns: Sequence[str], rows: Rows) -> None:
    write_csv_lines(target, columns, _lines(rows))


def write_csv_lines(target: Target, columns: Sequence[str], lines: Iterable[str]) -> None:
    """Write lines that the caller has joined from `csv_cells`, which is quicker where runs of cells recur."""
    with target.open("wb") if isinstance(target, Path) else nullcontext(target) as stream:
        stream.writelines(_chunks(chain(_lines([columns]), lines)))


def write_frame(target: Target, frame: "pd.DataFrame") -> None:
    write_csv(target, *columns_and_rows(frame))
