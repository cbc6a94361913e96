from collections.abc import Mapping

from django.utils.translation import gettext as _
from msgspec.structs import replace

from analysis.spec.design import Question
from surveys.questions import AnswerKey
from surveys.questions.numbers import NumberField, NumberKind, plain_number


class SliderField(NumberField):
    cleared_by = "script"

    def hint(self) -> str:
        return _("Choose a number from %(low)s to %(high)s.") % self.written

    def limits(self) -> str:
        """Return the range where the researcher's hint stands in place of ours."""
        return self.range_in_words() if self.question.hint else ""


class Slider(NumberKind):
    title = "Slider"
    description = "A number picked on a track between two ends."
    order = 40
    shared_settings = (*NumberKind.shared_settings, "low_label", "high_label")
    Field = SliderField
    template = "questions/slider/input.html"
    answered_with = "A slider"
    is_rating = True

    def setting_errors(self, settings: Mapping[str, object]) -> dict[str, str]:
        if settings["minimum"] is None or settings["maximum"] is None:
            return {"minimum": "A slider needs a minimum and a maximum."}
        return {}

    def freeze(self, question: Question, key: AnswerKey) -> Question:
        return super().freeze(replace(question, step=question.step or 1), key)

    def value_labels(self, question: Question) -> Mapping[float, str]:
        labels: dict[float, str] = {}
        ends = plain_number(question.minimum), plain_number(question.maximum)
        for end, label in zip(ends, (question.low_label, question.high_label), strict=True):
            if label and end is not None:
                labels[end] = label
        return labels


PLUGIN = Slider()
