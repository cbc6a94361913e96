from collections.abc import Callable

from django import forms

from stimuli.marks import Span, bracketed, error_spans, pieces
from stimuli.segments import sentence_spans
from surveys.cues import CueKind, Showing
from surveys.cues.errors.misplacing import misplaced
from surveys.plugins import Data, Material


class Errors(CueKind):
    title = "Word errors"
    description = "Wrong words are marked in the text, and so are gaps where something is missing."
    marks = True

    class Options(forms.Form):
        severity = forms.CharField(
            required=False,
            max_length=50,
            help_text="Only errors of this severity, such as major. Empty: all.",
        )
        rater = forms.CharField(required=False, max_length=100, help_text="Only this rater's. Empty: all.")
        source_too = forms.BooleanField(
            initial=False, required=False, help_text="Also mark the source, where MQM puts omissions."
        )

    def show(self, options: Data, material: Material) -> Showing:
        return _showing(options, material, lambda role, text, spans: spans)

    def show_wrongly(self, options: Data, material: Material) -> Showing:
        def move(role: str, text: str, spans: list[Span]) -> list[Span]:
            return misplaced(text, spans) if spans or role == "translation" else []

        return _showing(options, material, move)

    def is_blank(self, parts: list[Data]) -> bool:
        return not any(marked for part in parts for line in part.values() for _, marked in line)


def _showing(
    options: Data, material: Material, place: Callable[[str, str, list[Span]], list[Span]]
) -> Showing:
    translation = material.translated
    texts = {"translation": translation.text}
    if options["source_too"]:
        texts["source"] = material.passage.source
    only = {name: options[name] for name in ("severity", "rater") if options[name]}
    marked, records = {}, list[str]()
    for role, text in texts.items():
        spans = place(role, text, error_spans(translation, role, only))
        lines = sentence_spans(text)
        if lines and not material.by_sentence:
            lines = [(lines[0][0], lines[-1][1])]
        marked[role] = pieces(text, spans, lines)
        records += map(bracketed, marked[role])
    count = len(marked["translation"])
    parts = [{role: each[at] for role, each in marked.items() if len(each) == count} for at in range(count)]
    return Showing(parts, "\n".join(records))


PLUGIN = Errors()
