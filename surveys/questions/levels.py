"""What each level of measurement asks of a question and of the values in its columns, whatever its kind."""

import math
from collections.abc import Iterator
from functools import partial

from analysis.spec.design import Answers, Column, Level, Question, Value
from surveys.questions import cells
from surveys.questions.cells import CellStyle, Reader


def level_faults(question: Question) -> Iterator[str]:
    """Yield what a frozen question lacks for its levels. Each completes the sentence “Question “x” ...”."""
    minimum, maximum, step = question.minimum, question.maximum, question.step
    levels = {column.level for column in question.columns}
    shared_levels = {column.level for column in question.columns if not column.option}
    if not levels:
        yield "has no columns"
    if Level.BINARY in shared_levels and len(question.options) != 2:
        yield "is binary, so it needs exactly two options"
    elif any(level.is_coded for level in levels) and len(question.options) < 2:
        yield "needs at least two options"
    if Level.COUNT in levels:
        if minimum is None or minimum < 0 or minimum % 1:
            yield "is a count, so it needs a whole minimum of zero or more"
        if step is None or step % 1:
            yield "is a count, so it needs a whole step"
    if minimum is not None and maximum is not None and maximum <= minimum:
        yield f"has a maximum of {maximum:g}, which is not above its minimum of {minimum:g}"
    if step is not None and step <= 0:
        yield "needs a step above zero"


def default_reader(question: Question, column: Column, style: CellStyle) -> Reader[Value]:
    """Return the reader of imported cells that suits the column's level."""
    if column.level == Level.TEXT:
        return cells.read_text
    if question.is_ranking:
        return cells.read_rank
    if column.level.is_coded and not column.option:
        return cells.OptionFinder(question.options, style.values).one
    if column.level == Level.BINARY and column.option:
        return partial(cells.read_tick, column.option)
    return cells.number_reader(style)


def value_fault(question: Question, column: Column, value: Value) -> str:
    """Return why the column cannot hold the value, as words that follow the cell, or "" if it can."""
    if column.level == Level.TEXT:
        return ""
    if isinstance(value, str) or not math.isfinite(value):
        return "is not a number"
    if question.is_ranking:
        return ""  # `check_ranks` takes them together.
    if column.level.is_coded and not column.option:
        is_code = any(option.code == value for option in question.options)
        return "" if is_code else "is not among the options"
    if column.level == Level.BINARY:
        return "" if value in (0, 1) else "is neither 1 (chosen) nor 0"
    if column.level.is_coded and value % 1:
        return "is not a whole number"
    return _range_fault(question, value)


def _range_fault(question: Question, value: float) -> str:
    bounded = question.source != "measure"  # A measure's range is only what rehearsals draw from.
    if bounded and question.minimum is not None and value < question.minimum:
        return f"is below the minimum of {question.minimum:g}"
    if bounded and question.maximum is not None and value > question.maximum:
        return f"is above the maximum of {question.maximum:g}"
    step = question.step
    if step and abs(math.remainder(value - (question.minimum or 0), step)) > step / 1000:
        return f"falls between the question's steps of {step:g}"
    return ""


def check_ranks(question: Question, ranks: Answers) -> None:
    """Raise ValueError unless a ranking's columns are all empty or hold each rank once."""
    count = len(question.options)
    if ranks and sorted(ranks.values()) != list(range(1, count + 1)):
        raise ValueError(f"must use each rank from 1 to {count} once")
