"""Who is shown a question and who answers it rightly, for many people at once.

These are `Question.is_shown` and `is_right` on arrays, with NaN for no answer. A test checks that they agree.
"""

from collections.abc import Callable, Iterable

import numpy as np

from analysis.spec.design import Column, Question
from analysis.statistics.samples import Floats, Mask

# Returns everyone's answers in the column of this name, or None if none of them was asked it.
Read = Callable[[str], Floats | None]


def is_shown(question: Question, read: Read, people: int) -> Mask:
    """Return whose answers lead to a follow-up question. Any other question is shown to everyone."""
    if question.shown_if is None:
        return np.ones(people, dtype=bool)
    shown = np.zeros(people, dtype=bool)
    for name in question.shown_if.columns:
        answers = read(name)
        if answers is not None:
            shown |= np.isin(answers, question.shown_if.values)
    return shown


def is_right(question: Question, answers: Iterable[Floats]) -> Mask:
    """Return who is right in every column. `answers` has an array for each of the question's columns."""
    right = [is_right_in(column, given) for column, given in zip(question.columns, answers, strict=True)]
    return np.logical_and.reduce(right)


def is_right_in(column: Column, answers: Floats) -> Mask:
    low = -np.inf if column.right_from is None else column.right_from
    high = np.inf if column.right_to is None else column.right_to
    in_range = (answers >= low) & (answers <= high)
    return in_range & np.isin(answers, column.right_values) if column.right_values else in_range
