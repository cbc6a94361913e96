from collections.abc import Mapping

from django import forms
from django.utils.translation import gettext as _

from analysis.spec.design import Answers, Level, Option, Question, ShownIf, Value
from surveys.questions import AnswerKey
from surveys.questions.cells import CellStyle, Reader
from surveys.questions.fields import FormValues, QuestionField
from surveys.questions.options import (
    PerOptionKind,
    any_option_is_one,
    choices_of,
    labelled_values,
    listed_columns,
)


class MultipleField(QuestionField, forms.TypedMultipleChoiceField):
    def __init__(self, question: Question) -> None:
        super().__init__(question, choices=choices_of(question), coerce=int)

    def hint(self) -> str:
        return _("Choose all that apply.")

    def by_column(self, value: list[int]) -> dict[str, Value]:
        pairs = zip(self.question.columns, self.question.options, strict=True)
        return {column.name: int(option.code in value) for column, option in pairs}

    def form_values(self, answers: Answers, name: str) -> FormValues:
        pairs = zip(self.question.columns, self.question.options, strict=True)
        return {name: [str(option.code) for column, option in pairs if answers[column.name]]}


class Multiple(PerOptionKind):
    title = "Multiple choice"
    description = "Any number of the options."
    order = 30
    shared_settings = (*PerOptionKind.shared_settings, "role", "answer_key")
    offers_follow_ups = True
    Field = MultipleField
    level = Level.BINARY
    answered_with = "Any of"

    def right_values(self, option: Option, key: AnswerKey) -> list[int]:
        return [int(option.code in key.codes)]

    def follow_up(self, question: Question, codes: list[int]) -> ShownIf:
        return any_option_is_one(question, codes)

    def value_labels(self, question: Question) -> Mapping[float, str]:
        return {0: "Not chosen", 1: "Chosen"}

    def in_words(self, question: Question, answers: Answers) -> str:
        chosen = [label for ticked, label in labelled_values(question, answers) if ticked]
        return "\n".join(chosen) or "None of the options"

    def list_reader(self, question: Question, style: CellStyle) -> Reader[Answers]:
        read = listed_columns(question, style)
        return lambda cell: dict.fromkeys(read(cell) or (), 1)

    def imported(self, question: Question, cells: Answers) -> Answers:
        """Return all the columns or none. Where an answer is required, no tick at all is no answer."""
        if any(cells.values()) or (cells and not question.required):
            return {column.name: cells.get(column.name, 0) for column in question.columns}
        return {}

    def is_filler(self, value: Value) -> bool:
        return value == 0


PLUGIN = Multiple()
