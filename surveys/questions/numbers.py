"""What the kinds that take a number share."""

from typing import Any

from django import forms

from analysis.spec.design import Level, Question
from surveys.questions import QuestionKind
from surveys.questions.fields import QuestionField

LARGEST_NUMBER = 10**15


def plain_number(number: float | None) -> float | None:
    """Return a whole number as an int, so that it is written without a decimal point."""
    return int(number) if number is not None and float(number).is_integer() else number


class NumberField(QuestionField, forms.FloatField):
    def __init__(self, question: Question) -> None:
        self.minimum, self.maximum = plain_number(question.minimum), plain_number(question.maximum)
        super().__init__(
            question, min_value=self.minimum, max_value=self.maximum, step_size=plain_number(question.step)
        )

    def to_python(self, value: object) -> Any:  # Django's stubs would allow only an int.
        number = super().to_python(value)
        if number is not None and not abs(number) < LARGEST_NUMBER:
            raise forms.ValidationError(self.error_messages["invalid"])
        return plain_number(number)


class NumberKind(QuestionKind):
    """One column, which holds a number within the question's minimum, maximum and step."""

    shared_settings: tuple[str, ...] = (
        "minimum",
        "maximum",
        "step",
        "role",
        "right_from",
        "right_to",
        "reverse_coded",
        "bonus_per_point",
    )
    Field = NumberField
    template = "questions/number.html"
    level = Level.INTERVAL
