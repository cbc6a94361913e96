"""Reads one group's answers from a row, and checks them against the questions that the group is asked."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from analysis.errors import InputError
from analysis.spec.design import NUMBER_KINDS, PER_OPTION_KINDS, Question, Value
from analysis.tables import Table, is_missing
from analysis.tables.numbers import shows_decimal_comma
from surveys.importing import cells

Reader = Callable[[str], Any]


class Readers:
    """Remembers what each cell means, as most recur thousands of times."""

    def __init__(self, table: Table, matched: dict[str, str], values: str) -> None:
        self.table, self.values = table, values
        places = {column: index for index, column in enumerate(table.columns)}
        self.indexes = {name: places[column] for name, column in matched.items()}
        self.uses_decimal_comma = cache(self._uses_decimal_comma)

    def _uses_decimal_comma(self, name: str) -> bool:
        index = self.indexes[name]
        return any(map(shows_decimal_comma, {row[index] for row in self.table.rows}))

    def of(self, question: Question) -> dict[str, Reader]:
        """A reader for each of the question's fields that the file fills."""
        if question.name not in self.indexes:
            ranked = question.kind == "ranking"
            absent = [column.name for column in question.columns if column.name not in self.indexes]
            if 0 < len(absent) < len(question.columns):
                raise InputError(
                    f"{self.table.name} has columns for some options of “{question.name}”, "
                    f"but none for {', '.join(absent)}."
                )
            return {
                column.name: cache(cells.read_rank if ranked else cells.tick_reader(column.option))
                for column in question.columns
                if column.option and column.name in self.indexes
            }
        if question.kind == "text":
            return {question.name: cells.read_text}
        if question.kind in NUMBER_KINDS:
            return {
                question.name: cache(cells.number_reader(question, self.uses_decimal_comma(question.name)))
            }
        options = cells.Options(question.options, self.values)
        return {question.name: cache(options.several if question.kind in PER_OPTION_KINDS else options.one)}


class AnswerReader:
    def __init__(self, questions: Sequence[Question], readers: Readers, answer_fields: Sequence[str]) -> None:
        self.columns, indexes = readers.table.columns, readers.indexes
        asked = {name: read for question in questions for name, read in readers.of(question).items()}
        self.asked = [(name, indexes[name], read) for name, read in asked.items()]
        self.not_asked = [indexes[name] for name in answer_fields if name in indexes and name not in asked]
        self.per_option = [question for question in questions if question.kind in PER_OPTION_KINDS]
        self.conditional = [question for question in questions if question.shown_if]
        self.required = [(question.columns[0].name, question) for question in questions if question.required]

    def read(self, row: Sequence[str], problems: list[str]) -> dict[str, Value]:
        answers = {}
        for name, index, read in self.asked:
            try:
                if (value := read(row[index])) is not None:
                    answers[name] = value
            except ValueError as cause:
                problems.append(f"in “{self.columns[index]}”, {cause}")
        for index in self.not_asked:
            if row[index] and not is_missing(row[index]):
                problems.append(f"“{self.columns[index]}” has an answer, but this group is not asked for it")
        for question in self.per_option:
            _spread(question, answers, problems)
        for question in self.conditional:
            if not problems and not question.is_shown(answers):
                _expect_no_answer(question, answers, problems)
        return answers

    def unanswered(self, answers: dict[str, Value]) -> list[str]:
        return [q.name for first, q in self.required if first not in answers and q.is_shown(answers)]


def _spread(question: Question, answers: dict[str, Any], problems: list[str]) -> None:
    """Fills all of a multiple choice's or a ranking's columns, or none."""
    names = [column.name for column in question.columns]
    if listed := answers.pop(question.name, None):
        by_code = {column.option.code: column.name for column in question.columns if column.option}
        for rank, code in enumerate(listed, 1):
            answers[by_code[code]] = rank if question.kind == "ranking" else 1
    given = [answers[name] for name in names if name in answers]
    if given and question.kind == "ranking" and sorted(given) != list(range(1, len(names) + 1)):
        problems.append(f"“{question.name}” must use each rank from 1 to {len(names)} once")
    elif any(given) or (given and not question.required):
        answers |= {name: answers.get(name, 0) for name in names}
    else:
        for name in names:
            answers.pop(name, None)


def _expect_no_answer(question: Question, answers: dict[str, Value], problems: list[str]) -> None:
    given = [answers.pop(column.name) for column in question.columns if column.name in answers]
    if question.kind == "multiple" or question.kind == "text":  # other tools fill these with 0 or NA
        given = [value for value in given if value and not is_missing(str(value))]
    if given:
        problems.append(f"“{question.name}” has an answer, but after the earlier answers it is not shown")
