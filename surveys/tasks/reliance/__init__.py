import random
from collections.abc import Sequence

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from analysis.errors import InputError
from analysis.spec.design import Answers, Value
from surveys.plugins import AnswerName, JsonObject, Material
from surveys.tasks import Measure, Output, TaskKind
from surveys.tasks.reliance.data import RelianceData, RelianceOptions
from surveys.tasks.reliance.measures import DECISIONS, levels, measures


def _labels_field(initial: str, help_text: str) -> forms.CharField:
    return forms.CharField(initial=initial, max_length=500, help_text=f"{help_text}, with commas between.")


def _question_field(default: str) -> forms.CharField:
    return forms.CharField(required=False, max_length=500, help_text=f"Empty: “{default}”")


class Reliance(TaskKind[RelianceOptions, RelianceData]):
    title = "Decide whether to rely"
    description = "Yes or no to relying on the translation, with a confidence, scored against its gold label."

    class Options(forms.Form):
        gold = forms.CharField(
            initial="label",
            max_length=100,
            help_text="Where the gold label is: label, or the name of an attribute. It is never shown.",
        )
        yes_labels = _labels_field("adequate", "The gold labels for which Yes is right")
        no_labels = _labels_field("inadequate, not adequate", "The gold labels for which No is right")
        question = _question_field("Would you rely on this translation?")
        confidence_question = _question_field("How confident are you in that decision?")
        levels = forms.IntegerField(
            initial=5, min_value=2, max_value=10, help_text="The points of the confidence scale, from 1 up."
        )
        earlier = AnswerName(
            required=False,
            max_length=64,
            help_text="To count switches: the item's first decision (1 Yes, 0 No), such as unaided_rely.",
        )

        def clean(self) -> None:
            yes, no = (_labels(self.cleaned_data.get(name, "")) for name in ("yes_labels", "no_labels"))
            if both := yes & no:
                raise forms.ValidationError(f"“{min(both)}” cannot make both Yes and No right.")

    def prepare(self, options: RelianceOptions, material: Material) -> RelianceData:
        label = material.attributes.get(options["gold"])
        if label is None:
            raise InputError(f"needs a gold label in the translation's “{options['gold']}”")
        yes, no = _labels(options["yes_labels"]), _labels(options["no_labels"])
        if label.casefold() not in yes | no:
            raise InputError(f"meets the gold label “{label}”: add it to the task's yes labels or no labels")
        return {
            "question": options["question"],
            "confidence_question": options["confidence_question"],
            "levels": options["levels"],
            "earlier": options["earlier"],
            "right": int(label.casefold() in yes),
        }

    def outputs(self, data: RelianceData) -> Sequence[Output]:
        points = {level: str(level) for level in levels(data)}
        decision = "Whether they would rely on the translation."
        return [
            Output("rely", decision, "choice", DECISIONS, right=[data["right"]], required=True),
            Output("confidence", "Their confidence in that decision.", "scale", points, required=True),
        ]

    def shows_text(self, data: RelianceData) -> bool:
        return False

    def measures(self, data: RelianceData) -> Sequence[Measure[RelianceData]]:
        return measures(data)

    def recalls(self, data: RelianceData) -> Sequence[str]:
        return [data["earlier"]] if data["earlier"] else []

    def page(self, data: RelianceData, recalled: Answers) -> JsonObject:
        return {
            "question": data["question"],
            "confidence_question": data["confidence_question"],
            "levels": [str(level) for level in levels(data)],
        }

    def read(self, data: RelianceData, posted: QueryDict) -> dict[str, Value]:
        decision, confidence = posted.get("decision", ""), posted.get("confidence", "")
        errors = []
        if decision not in map(str, DECISIONS):
            errors.append(_("Choose Yes or No."))
        if confidence not in map(str, levels(data)):
            errors.append(_("Say how confident you are."))
        if errors:
            raise forms.ValidationError(errors)
        return {"rely": int(decision), "confidence": int(confidence)}

    def simulate(self, data: RelianceData, wished: Answers, chance: random.Random) -> dict[str, str]:
        decision = wished.get("rely", chance.choice(list(DECISIONS)))
        confidence = int(wished.get("confidence", chance.choice(levels(data))))
        # People are a little surer when they are right.
        if chance.random() < 0.2:
            confidence += 1 if decision == data["right"] else -1
        return {"decision": str(decision), "confidence": str(min(max(confidence, 1), data["levels"]))}


def _labels(text: str) -> set[str]:
    return {label.strip().casefold() for label in text.split(",")} - {""}


PLUGIN = Reliance()
