"""What the CSV and Excel writers share: a value as plain text or a number, and rows as cells."""

import datetime
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Integral, Real
from operator import itemgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Spreadsheets keep fifteen digits of a number.
EXACT_BELOW = 1e15
# These two bound the memory that remembered cells take.
MOST_REMEMBERED = 5000
LONGEST_REMEMBERED = 200
Rows = Iterable[Sequence[object]]


class Cells(dict[object, str]):
    """Each value's form in a file, remembered because most values repeat."""

    def __init__(self, text_cell: Callable[[str], str], number_cell: Callable[[float], str]) -> None:
        self.text_cell, self.number_cell = text_cell, number_cell

    def __missing__(self, value: object) -> str:
        if len(self) > MOST_REMEMBERED:
            self.clear()
        if type(value) is str:
            cell = self.text_cell(value)
            if len(value) <= LONGEST_REMEMBERED:
                self[value] = cell
            return cell
        cell = self.of_value(value)
        # Equal numbers share an entry, but a very large float is not written as the equal integer is.
        if value is None or (isinstance(value, int | float) and abs(value) < EXACT_BELOW):
            self[value] = cell
        return cell

    def of_value(self, value: object) -> str:
        plain = _plain(value)
        return self.text_cell(plain) if isinstance(plain, str) else self.number_cell(plain)

    def of(self, values: Sequence[object]) -> Sequence[str]:
        if len(values) > 1:
            try:
                # This looks them all up in one call.
                return itemgetter(*values)(self)
            except TypeError:  # A value such as a list cannot be looked up.
                pass
        return [self.of_value(value) for value in values]


def _plain(value: object) -> str | int | float:
    """Return a value as text or a built-in number. A missing value is empty, and True is 1."""
    if value is None:
        return ""
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return _plain_float(float(value))
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return _plain_float(float(value))
    # The types of NumPy and pandas are known by name, so that neither has to be loaded.
    type_name = type(value).__name__
    if type_name in ("bool", "bool_"):
        return 1 if value else 0
    if type_name in ("NAType", "NaTType"):
        return ""
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _plain_float(number: float) -> str | int | float:
    if math.isnan(number):
        return ""
    if abs(number) < EXACT_BELOW and number % 1 == 0:
        return int(number)
    return number


def columns_and_rows(frame: "pd.DataFrame") -> tuple[list[str], Iterator[tuple[object, ...]]]:
    return [str(column) for column in frame.columns], frame.itertuples(index=False, name=None)
