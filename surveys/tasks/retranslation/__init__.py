from collections.abc import Sequence
from typing import TypedDict

from django import forms

from analysis.errors import InputError
from analysis.spec.design import Answers
from stimuli.segments import sentences
from surveys.plugins import AnswerName, JsonObject, Material
from surveys.tasks import TaskKind


class RetranslationOptions(TypedDict):
    # The key of the earlier answer that holds the picked sentence's number.
    pick: str


class RetranslationData(RetranslationOptions):
    # The sentences of the translation and of the reference, which are as many.
    machine: list[str]
    human: list[str]
    language: str


class Retranslation(TaskKind[RetranslationOptions, RetranslationData]):
    title = "Show the re-translation"
    description = "The passage, with the sentence picked at an earlier stage replaced by its reference."

    class Options(forms.Form):
        pick = AnswerName(
            initial="pick", max_length=50, help_text="The name of the earlier answer, with any prefix."
        )

    def prepare(self, options: RetranslationOptions, material: Material) -> RetranslationData:
        machine, human = sentences(material.translated.text), sentences(material.passage.reference)
        if len(machine) != len(human):
            raise InputError(f"needs a reference with a line for each of its {len(machine)} sentences")
        return {**options, "machine": machine, "human": human, "language": material.passage.target_language}

    def recalls(self, data: RetranslationData) -> Sequence[str]:
        return [data["pick"]]

    def page(self, data: RetranslationData, recalled: Answers) -> JsonObject:
        picked = recalled.get(data["pick"])
        lines = []
        for number, (machine, human) in enumerate(zip(data["machine"], data["human"], strict=True), 1):
            is_new = number == picked
            lines.append({"text": human if is_new else machine, "language": data["language"], "new": is_new})
        return {"lines": lines}


PLUGIN = Retranslation()
