"""What a researcher sets: above all the causes that an edit asks for, and the steps of a guided practice."""

from django import forms
from django.utils.translation import gettext_noop

NINE_CAUSES = {
    gettext_noop("Word order"): gettext_noop("It stands in the wrong place."),
    gettext_noop("Wrong sense"): gettext_noop("It translates another meaning of the original word."),
    gettext_noop("Number agreement"): gettext_noop("Singular for plural, or the reverse."),
    gettext_noop("Person agreement"): gettext_noop("The verb fits another subject: I, you, they."),
    gettext_noop("Gender agreement"): gettext_noop("Masculine for feminine, or the reverse."),
    gettext_noop("Tense"): gettext_noop("Past, present or future is wrong."),
    gettext_noop("Wrong form"): gettext_noop("The right word in another form, such as a noun for a verb."),
    gettext_noop("Incorrect word"): gettext_noop("Another word is needed here."),
    gettext_noop("Not translated"): gettext_noop("It was left in the original language."),
}
MOST_CAUSES = 30
STEPS = ("tick", "pick", "edit", "add", "delete", "move", "align", "unalign", "undo")


def entries(text: str) -> list[list[str]]:
    """Return a name and a text for each line that reads “name: text”."""
    parted = (line.partition(":") for line in text.splitlines() if line.strip())
    return [[name.strip(), rest.strip()] for name, _colon, rest in parted]


def cause_names(causes: list[list[str]]) -> list[str]:
    return [name for name, _explanation in causes]


class CorrectionForm(forms.Form):
    causes = forms.CharField(
        widget=forms.Textarea({"rows": 9}),
        initial="\n".join(f"{name}: {hint}" for name, hint in NINE_CAUSES.items()),
        max_length=10_000,
        help_text="One a line, with any explanation after a colon. The nine given come in Spanish too.",
    )
    all_translations = forms.BooleanField(
        required=False,
        initial=True,
        help_text="Offer all the passage's translations, up to five. Otherwise only the item's own.",
    )
    propose_alignments = forms.BooleanField(
        required=False,
        initial=True,
        help_text="Where a translation has none, publishing proposes them. This needs the models extra.",
    )
    guide = forms.CharField(
        widget=forms.Textarea({"rows": 4}),
        required=False,
        initial="",
        max_length=5000,
        help_text=f"For practice: one step a line, as “action: instruction”. Actions: {', '.join(STEPS)}.",
    )

    def clean_causes(self) -> str:
        names = cause_names(entries(self.cleaned_data["causes"]))
        if len(set(names)) < len(names) or not all(0 < len(name) <= 100 for name in names):
            raise forms.ValidationError("Each cause needs a name of its own, of up to 100 characters.")
        if len(names) > MOST_CAUSES:
            raise forms.ValidationError(f"There can be {MOST_CAUSES} causes.")
        return "\n".join(self.cleaned_data["causes"].splitlines())

    def clean_guide(self) -> str:
        for action, instruction in entries(self.cleaned_data["guide"]):
            if action not in STEPS or not instruction:
                raise forms.ValidationError(
                    f"“{action[:40]}” must be one of {', '.join(STEPS)}, then a colon and a text."
                )
        return "\n".join(self.cleaned_data["guide"].splitlines())
