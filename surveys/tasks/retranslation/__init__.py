from collections.abc import Sequence

from django import forms

from analysis.errors import InputError
from analysis.spec.design import Answers
from stimuli.segments import sentences
from surveys.plugins import AnswerName, Data, Material
from surveys.tasks import TaskKind


class Retranslation(TaskKind):
    title = "Show the re-translation"
    description = "The passage, with the sentence picked at an earlier stage replaced by its reference."

    class Options(forms.Form):
        pick = AnswerName(
            initial="pick", max_length=50, help_text="The name of the earlier answer, with any prefix."
        )

    def prepare(self, options: Data, material: Material) -> Data:
        machine, human = sentences(material.translated.text), sentences(material.passage.reference)
        if len(machine) != len(human):
            raise InputError(f"needs a reference with a line for each of its {len(machine)} sentences")
        return {**options, "machine": machine, "human": human, "language": material.passage.target_language}

    def recalls(self, data: Data) -> Sequence[str]:
        return [data["pick"]]

    def page(self, data: Data, recalled: Answers) -> Data:
        picked = recalled.get(data["pick"])
        lines = [
            {
                "text": human if number == picked else machine,
                "language": data["language"],
                "new": number == picked,
            }
            for number, (machine, human) in enumerate(zip(data["machine"], data["human"], strict=True), 1)
        ]
        return {"lines": lines}


PLUGIN = Retranslation()
