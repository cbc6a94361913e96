import random
from collections.abc import Sequence

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from analysis.errors import InputError
from analysis.spec.design import Answers, Value
from stimuli.segments import sentences
from surveys.cues.scored import score_field, scores_in
from surveys.plugins import Data, Material
from surveys.tasks import Measure, Output, TaskKind, Work

NONE = 0
SELECTIONS = {1: "Correct selection", 2: "Incorrect selection", 3: "No selection"}


class Pick(TaskKind):
    title = "Pick a sentence"
    description = "One sentence is picked for a person to translate again, or none."

    class Options(forms.Form):
        gold = score_field("adequacy", "The right pick is the sentence with the lowest of this score")
        question = forms.CharField(
            required=False,
            max_length=500,
            help_text="Empty: “Which sentence should a person translate again?”",
        )

    def prepare(self, options: Data, material: Material) -> Data:
        if not material.by_sentence:
            raise InputError("needs its stage to show the translation sentence by sentence")
        gold = scores_in(material, options["gold"])
        if len(gold) != len(sentences(material.translated.text)):
            raise InputError(f"needs the score “{options['gold']}” for each sentence")
        if min(gold) == max(gold):
            raise InputError(f"needs sentences that differ in “{options['gold']}”")
        lowest = [number for number, score in enumerate(gold, 1) if score == min(gold)]
        return {"question": options["question"], "count": len(gold), "lowest": lowest}

    def outputs(self, data: Data) -> Sequence[Output]:
        options = {number: f"Sentence {number}" for number in _numbers(data)} | {NONE: "None"}
        return [Output("pick", "The sentence picked for re-translation.", "choice", options, required=True)]

    def measures(self, data: Data) -> Sequence[Measure]:
        correct = "Whether the sentence with the lowest gold score was picked."
        selection = "Which was picked: the sentence with the lowest gold score, another, or none."
        return [
            Measure("correct", correct, "choice", {0: "No", 1: "Yes"}, right=[1], function=_correct),
            Measure("selection", selection, "choice", SELECTIONS, function=_selection),
        ]

    def page(self, data: Data, recalled: Answers) -> Data:
        return {"question": data["question"], "numbers": [str(number) for number in _numbers(data)]}

    def read(self, data: Data, posted: QueryDict) -> dict[str, Value]:
        if (picked := posted.get("sentence", "")) not in map(str, [NONE, *_numbers(data)]):
            raise forms.ValidationError(_("Choose a sentence, or none of them."))
        return {"pick": int(picked)}

    def simulate(self, data: Data, wished: Answers, chance: random.Random) -> dict[str, str]:
        others = [number for number in _numbers(data) if number not in data["lowest"]]
        picks = data["lowest"] if wished.get("correct") else [NONE, chance.choice(others)]
        return {"sentence": str(chance.choice(picks))}


def _numbers(data: Data) -> range:
    return range(1, data["count"] + 1)


def _correct(work: Work) -> int | None:
    return int(work.answers["pick"] in work.data["lowest"]) if "pick" in work.answers else None


def _selection(work: Work) -> int | None:
    if (correct := _correct(work)) is None:
        return None
    return 1 if correct else 3 if work.answers["pick"] == NONE else 2


PLUGIN = Pick()
