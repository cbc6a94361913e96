"""A form field for each kind of question. Cleaning gives the answer by export column."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from analysis.spec.design import Question, Value

LONGEST_ANSWER = 10_000
LARGEST_NUMBER = 10**15


def plain_number(number: float | None) -> float | None:
    return int(number) if number is not None and float(number).is_integer() else number


class QuestionField(forms.Field):
    template = "options"

    def __init__(self, question: Question, **options: Any) -> None:
        self.question = question
        super().__init__(
            required=question.required, template_name=f"questions/{self.template}.html", **options
        )
        self.error_messages["required"] = _("Please answer this question.")
        self.error_messages["invalid_choice"] = _("Please choose from the options shown.")

    def answers(self, data: Mapping[str, Any], name: str) -> dict[str, Value]:
        value = self.clean(self.widget.value_from_datadict(data, {}, name))
        return {} if value in self.empty_values else self.by_column(value)

    def by_column(self, value: Any) -> dict[str, Value]:
        return {self.question.name: value}


def _choices(question: Question) -> list[tuple[int, str]]:
    return [(option.code, option.label) for option in question.options]


class OneOption(QuestionField, forms.TypedChoiceField):
    def __init__(self, question: Question) -> None:
        super().__init__(question, choices=_choices(question), coerce=int)


class ManyOptions(QuestionField, forms.TypedMultipleChoiceField):
    def __init__(self, question: Question) -> None:
        super().__init__(question, choices=_choices(question), coerce=int)

    def by_column(self, value: list[int]) -> dict[str, Value]:
        pairs = zip(self.question.columns, self.question.options, strict=True)
        return {column.name: int(option.code in value) for column, option in pairs}


class Number(QuestionField, forms.FloatField):
    template = "number"

    def __init__(self, question: Question) -> None:
        self.minimum, self.maximum = plain_number(question.minimum), plain_number(question.maximum)
        super().__init__(
            question, min_value=self.minimum, max_value=self.maximum, step_size=plain_number(question.step)
        )

    def to_python(self, value: Any) -> Any:
        number = super().to_python(value)
        if number is not None and not abs(number) < LARGEST_NUMBER:
            raise forms.ValidationError(self.error_messages["invalid"])
        return plain_number(number)


class Text(QuestionField, forms.CharField):
    template = "text"

    def __init__(self, question: Question) -> None:
        super().__init__(question, max_length=LONGEST_ANSWER)

    def to_python(self, value: Any) -> str | None:
        return super().to_python((value or "").replace("\r\n", "\n").replace("\0", "\ufffd"))


class Ranks(forms.Widget):
    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> list[str]:
        return [data.get(f"{name}_{number}", "") for number in range(1, self.count + 1)]


class Ranking(QuestionField):
    template = "ranking"

    def __init__(self, question: Question) -> None:
        super().__init__(question, widget=Ranks(len(question.options)))
        self.ranks = [str(rank) for rank in range(1, len(question.options) + 1)]

    def to_python(self, value: Any) -> list[int]:
        if not any(value):
            return []
        if sorted(value) != sorted(self.ranks):
            raise forms.ValidationError(_("Please give each option a different rank."))
        return [int(rank) for rank in value]

    def by_column(self, value: list[int]) -> dict[str, Value]:
        return {column.name: rank for column, rank in zip(self.question.columns, value, strict=True)}


FIELDS: dict[str, type[QuestionField]] = {
    "scale": OneOption,
    "choice": OneOption,
    "multiple": ManyOptions,
    "slider": Number,
    "number": Number,
    "text": Text,
    "ranking": Ranking,
}
