from collections.abc import Callable
from typing import NotRequired, TypedDict

from django import forms

from stimuli.marks import Piece, Span, bracketed, error_spans, pieces
from stimuli.segments import sentence_spans
from surveys.cues import CueKind, Showing
from surveys.cues.errors.misplacing import misplaced
from surveys.plugins import Material
from surveys.texts import shown_span

# Takes a text's role, the text and its errors, and returns the spans to mark.
Placing = Callable[[str, str, list[Span]], list[Span]]


class ErrorsOptions(TypedDict):
    severity: str
    rater: str
    source_too: bool


class ErrorsPart(TypedDict):
    """One line of each text, cut into pieces that are marked or not."""

    translation: list[Piece]
    # Only with `source_too`, and where the source has as many lines as the translation.
    source: NotRequired[list[Piece]]


class Errors(CueKind[ErrorsOptions, ErrorsPart]):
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

    def show(self, options: ErrorsOptions, material: Material) -> Showing[ErrorsPart]:
        return _showing(options, material, lambda role, text, spans: spans)

    def show_wrongly(self, options: ErrorsOptions, material: Material) -> Showing[ErrorsPart]:
        def move(role: str, text: str, spans: list[Span]) -> list[Span]:
            return misplaced(text, spans) if spans or role == "translation" else []

        return _showing(options, material, move)

    def is_blank(self, parts: list[ErrorsPart]) -> bool:
        lines = (part["translation"] + part.get("source", []) for part in parts)
        return not any(is_marked for line in lines for _, is_marked in line)


def _showing(options: ErrorsOptions, material: Material, place: Placing) -> Showing[ErrorsPart]:
    filters = {"severity": options["severity"], "rater": options["rater"]}
    only = {name: value for name, value in filters.items() if value}

    def marked_lines(role: str, text: str) -> list[list[Piece]]:
        spans = place(role, text, error_spans(material.translated, role, only))
        lines = sentence_spans(text)
        if lines and not material.by_sentence:
            lines = [shown_span(text)]
        return pieces(text, spans, lines)

    translation = marked_lines("translation", material.translated.text)
    source = marked_lines("source", material.passage.source) if options["source_too"] else []
    parts = [ErrorsPart(translation=line) for line in translation]
    if len(source) == len(translation):
        for part, line in zip(parts, source, strict=True):
            part["source"] = line
    return Showing(parts, "\n".join(bracketed(line) for line in translation + source))


PLUGIN = Errors()
