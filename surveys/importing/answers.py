"""Reads one group's answers from a row, and checks them against the questions that the group is asked."""

import unicodedata
from collections.abc import Sequence
from functools import cache, partial

from analysis.errors import InputError
from analysis.spec.design import Answers, Column, Level, Question, Value
from analysis.tables import Table, fold, is_missing
from analysis.tables.numbers import shows_decimal_comma
from surveys.exporting.cautions import LABEL_ENDING
from surveys.questions import kind_of, take_answers
from surveys.questions.cells import CellStyle, Reader, quoted
from surveys.questions.levels import check_ranks, value_fault


def label_columns(table: Table, matched: dict[str, str]) -> dict[str, str]:
    """An export has each person's own label beside a code whose meaning differs by version."""
    folded = {fold(column): column for column in table.columns}
    wanted = {name: fold(column + LABEL_ENDING) for name, column in matched.items()}
    return {name: folded[label] for name, label in wanted.items() if label in folded}


class Readers:
    """Makes the readers of a table's cells. They remember each result, as most cells recur many times."""

    def __init__(self, table: Table, matched: dict[str, str], values: str) -> None:
        self.table, self.values = table, values
        places = {column: index for index, column in enumerate(table.columns)}
        self.indexes = {name: places[column] for name, column in matched.items()}
        self.label_indexes = {name: places[column] for name, column in label_columns(table, matched).items()}
        self.uses_decimal_comma = cache(self._uses_decimal_comma)

    def _uses_decimal_comma(self, name: str) -> bool:
        index = self.indexes[name]
        return any(map(shows_decimal_comma, {row[index] for row in self.table.rows}))

    def _style(self, name: str) -> CellStyle:
        return CellStyle(self.values, partial(self.uses_decimal_comma, name))

    def of(self, question: Question) -> dict[str, Reader[Value | Answers]]:
        """Return a reader for each of the question's fields that the file fills."""
        kind = kind_of(question)
        if question.name in self.indexes and all(c.name != question.name for c in question.columns):
            read_list = kind.list_reader(question, self._style(question.name))
            return {question.name: cache(partial(_checked_list, question, read_list))}
        absent = [column.name for column in question.columns if column.name not in self.indexes]
        if len(absent) == len(question.columns):
            return {}
        if absent:
            raise InputError(
                f"{self.table.name} has columns for some options of “{question.name}”, "
                f"but none for {', '.join(absent)}."
            )
        readers: dict[str, Reader[Value | Answers]] = {}
        for column in question.columns:
            read = kind.cell_reader(question, column, self._style(column.name))
            if column.level != Level.TEXT:
                read = cache(partial(_checked_cell, question, column, read))
            readers[column.name] = read
        return readers


def _checked_cell(question: Question, column: Column, read: Reader[Value], cell: str) -> Value | None:
    """Return what the kind reads in the cell, or raise ValueError if the column cannot hold it."""
    value = read(cell)
    if value is not None and (fault := value_fault(question, column, value)):
        raise ValueError(f"{quoted(cell)} {fault}")
    return value


def _checked_list(question: Question, read: Reader[Answers], cell: str) -> Answers:
    """Return what the kind reads in the cell, or raise ValueError if a column cannot hold its part."""
    values = read(cell) or {}
    for column in question.columns:
        if column.name in values and (fault := value_fault(question, column, values[column.name])):
            raise ValueError(f"{quoted(cell)} gives “{column.name}” a value that {fault}")
    return values


class AnswerReader:
    def __init__(self, questions: Sequence[Question], readers: Readers, answer_fields: Sequence[str]) -> None:
        self.columns, indexes = readers.table.columns, readers.indexes
        asked = {name: read for question in questions for name, read in readers.of(question).items()}
        self.asked = [(name, indexes[name], read) for name, read in asked.items()]
        self.not_asked = [indexes[name] for name in answer_fields if name in indexes and name not in asked]
        labels = readers.label_indexes
        self.labelled = [(q, labels[q.name]) for q in questions if q.name in labels and not q.per_option]
        self.with_several_columns = [question for question in questions if len(question.columns) > 1]
        self.conditional = [question for question in questions if question.shown_if]
        self.required = [(question.columns[0].name, question) for question in questions if question.required]

    def read(self, row: Sequence[str], problems: list[str]) -> dict[str, Value]:
        """Return the row's answers, and add the cause of anything wrong with them to `problems`."""
        answers: dict[str, Value] = {}
        for name, index, read in self.asked:
            try:
                value = read(row[index])
            except ValueError as cause:
                problems.append(f"in “{self.columns[index]}”, {cause}")
                continue
            if isinstance(value, (int, float, str)):
                answers[name] = value
            elif value is not None:
                answers.update(value)
        for question, index in self.labelled:
            if row[index].strip():
                _go_by_label(question, row[index], answers, problems)
            elif question.options and question.name in answers:
                problems.append(f"“{self.columns[index]}” is empty, so the code beside it is ambiguous")
        for index in self.not_asked:
            if row[index] and not is_missing(row[index]):
                problems.append(f"“{self.columns[index]}” has an answer, but this group is not asked for it")
        for question in self.with_several_columns:
            _check_together(question, answers, problems)
        for question in self.conditional:
            if not problems and not question.is_shown(answers):
                _expect_no_answer(question, answers, problems)
        return answers

    def unanswered(self, answers: dict[str, Value]) -> list[str]:
        """Return the required questions that were shown and have no answer."""
        return [q.name for first, q in self.required if first not in answers and q.is_shown(answers)]


def _go_by_label(question: Question, label: str, answers: dict[str, Value], problems: list[str]) -> None:
    """The code may be that of another version, as when an export is imported into a copy of its study."""
    codes = [option.code for option in question.options if _words(option.label) == _words(label)]
    if not codes:
        problems.append(f"in “{question.name}{LABEL_ENDING}”, {quoted(label)} is not one of the options")
    elif answers.get(question.name) not in codes:
        answers[question.name] = codes[0]


def _words(label: str) -> list[str]:
    return unicodedata.normalize("NFC", label).split()


def _check_together(question: Question, answers: dict[str, Value], problems: list[str]) -> None:
    cells = take_answers(question, answers)
    try:
        stored = kind_of(question).imported(question, cells)
        if question.is_ranking:
            check_ranks(question, stored)
        answers.update(stored)
    except ValueError as cause:
        answers.update(cells)  # So that the row is not also said to lack them.
        problems.append(f"“{question.name}” {cause}")


def _expect_no_answer(question: Question, answers: dict[str, Value], problems: list[str]) -> None:
    if not all(map(kind_of(question).is_filler, take_answers(question, answers).values())):
        problems.append(f"“{question.name}” has an answer, but after the earlier answers it is not shown")
