from django import forms

from analysis.errors import InputError
from stimuli.segments import sentences
from surveys.cues import CueKind, Showing
from surveys.cues.scored import heading_field
from surveys.plugins import Data, Material


class BackTranslation(CueKind):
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

    def show(self, options: Data, material: Material) -> Showing:
        return _showing(options, material, options["attribute"])

    def show_wrongly(self, options: Data, material: Material) -> Showing:
        right, wrong = self.show(options, material), _showing(options, material, options["wrong_attribute"])
        if len(wrong.parts) != len(right.parts):
            raise InputError("needs as many lines in its wrong text as in its right one")
        return wrong


def _showing(options: Data, material: Material, attribute: str) -> Showing:
    translation = material.translated
    if not (lines := sentences(str(translation.attributes.get(attribute, "")))):
        raise InputError(f"needs a text in the translation's attribute “{attribute}”")
    whole = " ".join(lines)
    paired = material.by_sentence and len(lines) == len(sentences(translation.text))
    shared = {"heading": options["heading"], "language": material.passage.source_language}
    return Showing([{**shared, "text": text} for text in (lines if paired else [whole])], whole)


PLUGIN = BackTranslation()
