from typing import TypedDict

from django import forms

from analysis.errors import InputError
from surveys.cues import CueKind, Showing
from surveys.plugins import Material


class NoteOptions(TypedDict):
    text: str
    attribute: str
    wrong_text: str
    wrong_attribute: str


class NotePart(TypedDict):
    text: str


class Note(CueKind[NoteOptions, NotePart]):
    title = "Note"
    description = "Your own words under the translation."

    class Options(forms.Form):
        text = forms.CharField(required=False, max_length=2000, help_text="The same note for every item.")
        attribute = forms.CharField(
            required=False,
            max_length=100,
            help_text="Or the attribute of each translation or passage that holds its note.",
        )
        wrong_text = forms.CharField(
            required=False, max_length=2000, help_text="Shown instead where the cue is to be wrong."
        )
        wrong_attribute = forms.CharField(
            required=False, max_length=100, help_text="Or the attribute that holds each wrong note."
        )

    def show(self, options: NoteOptions, material: Material) -> Showing[NotePart]:
        return _showing(material.attributes.get(options["attribute"], options["text"]), "has no note")

    def show_wrongly(self, options: NoteOptions, material: Material) -> Showing[NotePart]:
        text = material.attributes.get(options["wrong_attribute"], options["wrong_text"])
        return _showing(text, "is to be wrong at times, but has no wrong text")


def _showing(text: str, fault: str) -> Showing[NotePart]:
    if not text:
        raise InputError(fault)
    return Showing([NotePart(text=text)], text)


PLUGIN = Note()
