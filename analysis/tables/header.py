"""Finding the header under title rows, and matching its names to the expected ones."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from analysis.errors import InputError

ROWS_SEARCHED = 40
# The line on which a row starts, and its cells. A plain tuple, as a file may have millions.
Row = tuple[int, Sequence[str]]


class Header(NamedTuple):
    # Among the rows searched, from 0.
    position: int
    expected_names: int


def fold(name: str) -> str:
    """Return a name in a form that ignores letter case, padding and the way words are joined."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def letters_of(name: str) -> str:
    """Return only the letters and digits of a folded name, so that “Start Date” and “StartDate” agree."""
    return "".join(filter(str.isalnum, fold(name)))


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def find_header(rows: Sequence[Row], expect: Collection[str]) -> Header:
    """Pick the row that holds the most expected names, or else the first that is mostly filled."""
    wanted = {fold(name) for name in expect}
    filled = [sum(1 for cell in cells if cell.strip()) for _, cells in rows]
    found = [len(wanted.intersection(fold(cell) for cell in cells if len(cell) < 200)) for _, cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    if usual == 1 and len(rows[-1][1]) > 1:
        usual = max(filled)  # mostly empty rows, not a lone column
    first_full = next(index for index, count in enumerate(filled) if 2 * count > usual)
    best = max(range(len(rows)), key=lambda index: (found[index], index >= first_full, -index))
    # One expected word further down is more likely a value, and further up a title, than a header.
    one_is_enough = len(wanted) == 1 or filled[best] > filled[first_full] + 1
    if found[best] > 1 or (found[best] == 1 and one_is_enough):
        return Header(best, found[best])
    return Header(first_full, found[first_full])


def column_names(cells: Sequence[str], expect: Collection[str], place: str, repeats: bool) -> list[str]:
    """Return a header's names, spelled as in `expect` where they match. `repeats` allows one name twice."""
    names = [cell.strip() for cell in cells]
    absent = set(expect).difference(names)
    spelling = {fold(name): name for name in expect if name in absent}
    names = [name if name in expect else spelling.get(fold(name), name) for name in names]
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated and not repeats:
        raise InputError(f"{place}: more than one column is named “{repeated[0]}”. Rename or remove one.")
    return names
