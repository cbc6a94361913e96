from django import forms
from msgspec.structs import replace

from analysis.spec.design import Level
from surveys.questions.options import PerOptionField, PerOptionKind


class PointsField(PerOptionField):
    def to_python(self, value):
        if not any(value):
            return []
        points = [forms.IntegerField(min_value=0).clean(text or "0") for text in value]
        if sum(points) != self.question.settings["total"]:
            raise forms.ValidationError(f"Σ = {self.question.settings['total']}")
        return points


class ConstantSum(PerOptionKind):
    title = "Constant sum"
    description = "A number of points, shared out among the options."
    Field = PointsField
    level = Level.COUNT
    answered_with = "Points shared among"

    class Options(forms.Form):
        total = forms.IntegerField(initial=100, min_value=1, help_text="The points to share out.")

    def freeze(self, question, key):
        return super().freeze(replace(question, minimum=0, maximum=question.settings["total"], step=1), key)

    def imported(self, question, cells):
        if cells and sum(cells.values()) != question.settings["total"]:
            raise ValueError(f"must add up to {question.settings['total']}")
        return {column.name: cells.get(column.name, 0) for column in question.columns} if cells else {}

    def simulate(self, question, drawn):
        total, weight = question.settings["total"], max(1, sum(drawn.values()))
        points = {name: value * total // weight for name, value in drawn.items()}
        points[max(drawn, key=drawn.get)] += total - sum(points.values())
        return points


PLUGIN = ConstantSum()
