from django import forms

from analysis.errors import InputError
from surveys.cues import CueKind, Showing
from surveys.plugins import Data, Material


class Note(CueKind):
    title = "Note"
    description = "Your own words under the translation."

    class Options(forms.Form):
        text = forms.CharField(required=False, max_length=2000, help_text="The same note for every item.")
        attribute = forms.CharField(
            required=False,
            max_length=100,
            help_text="Or the attribute of each translation that holds its note.",
        )
        wrong_text = forms.CharField(
            required=False, max_length=2000, help_text="Shown instead where the cue is to be wrong."
        )

    def show(self, options: Data, material: Material) -> Showing:
        own = material.translation.attributes if material.translation else {}
        return _showing(own.get(options["attribute"], options["text"]), "has no note")

    def show_wrongly(self, options: Data, material: Material) -> Showing:
        return _showing(options["wrong_text"], "is to be wrong at times, but has no wrong text")


def _showing(text: object, fault: str) -> Showing:
    if text == "":
        raise InputError(fault)
    return Showing([{"text": str(text)}], str(text))


PLUGIN = Note()
