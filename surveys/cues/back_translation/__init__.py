from typing import TypedDict

from django import forms

from analysis.errors import InputError
from stimuli.segments import sentences
from surveys.cues import CueKind, Showing
from surveys.cues.scored import heading_field
from surveys.plugins import Material
from surveys.texts import as_shown


class BackTranslationOptions(TypedDict):
    attribute: str
    wrong_attribute: str
    heading: str


class BackTranslationPart(TypedDict):
    # Empty for the usual heading, which the template has in the study's language.
    heading: str
    language: str
    text: str


class BackTranslation(CueKind[BackTranslationOptions, BackTranslationPart]):
    title = "Back-translation"
    description = "The translation turned back into the source's language."

    class Options(forms.Form):
        attribute = forms.CharField(
            initial="back_translation", max_length=100, help_text="The translation's attribute that holds it."
        )
        wrong_attribute = forms.CharField(
            initial="wrong_back_translation",
            max_length=100,
            help_text="The attribute that is shown instead where the cue is to be wrong.",
        )
        heading = heading_field("Translated back")

    def show(self, options: BackTranslationOptions, material: Material) -> Showing[BackTranslationPart]:
        return _showing(options, material, options["attribute"])

    def show_wrongly(
        self, options: BackTranslationOptions, material: Material
    ) -> Showing[BackTranslationPart]:
        right = self.show(options, material)
        wrong = _showing(options, material, options["wrong_attribute"])
        if len(wrong.parts) != len(right.parts):
            raise InputError("needs as many lines in its wrong text as in its right one")
        return wrong


def _showing(
    options: BackTranslationOptions, material: Material, attribute: str
) -> Showing[BackTranslationPart]:
    translation = material.translated
    written = as_shown(str(translation.attributes.get(attribute, "")))
    lines = sentences(written)
    if not lines:
        raise InputError(f"needs a text in the translation's attribute “{attribute}”")
    is_line_by_line = material.by_sentence and len(lines) == len(sentences(translation.text))
    texts = lines if is_line_by_line else [written]
    language = material.passage.source_language
    parts = [BackTranslationPart(heading=options["heading"], language=language, text=text) for text in texts]
    return Showing(parts, " ".join(lines))


PLUGIN = BackTranslation()
