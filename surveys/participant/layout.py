"""Where a page's texts and cues go. The texts are laid out alike with cues and without."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from analysis.spec.design import Text
from stimuli.segments import sentences
from surveys.cues import CueKind
from surveys.plugins import Data

PAIRED_ROLES = ("source", "translation")


class ShownCue(NamedTuple):
    kind: CueKind
    parts: list[Data]


class Drawn(NamedTuple):
    template: str
    cue: Any = None


class MarkedText(NamedTuple):
    role: str
    text: str
    language: str
    marks: Drawn | None


class Row(NamedTuple):
    texts: list[MarkedText]
    cues: list[Drawn]


class Layout:
    def __init__(self, texts: Sequence[Text], cues: Sequence[ShownCue], by_sentence: bool) -> None:
        shows_translation = any(text.role == "translation" for text in texts)
        self._marking = next((cue for cue in cues if cue.kind.marks and shows_translation), None)
        paired = [text for text in texts if by_sentence and text.role in PAIRED_ROLES]
        lines = zip(*(sentences(text.text) for text in paired), strict=False)
        self.rows = [
            Row([self._marked(text, line, at) for text, line in zip(paired, row, strict=True)], [])
            for at, row in enumerate(lines)
        ]
        cards = [self._marked(text, text.text, 0) for text in texts if text not in paired]
        self.above = [card for card in cards if not self.rows or card.role == "context"]
        self.below = [card for card in cards if card not in self.above]
        self.cues: list[Drawn] = []
        for cue in cues:
            if cue is not self._marking:
                self._place(cue)
        self.cues += dict.fromkeys(Drawn(f"{cue.kind.folder}/legend.html") for cue in cues if cue.kind.marks)

    def _marked(self, text: Text, words: str, at: int) -> MarkedText:
        marks = None
        if (cue := self._marking) and at < len(cue.parts) and text.role in cue.parts[at]:
            marks = _drawn(cue, cue.parts[at][text.role])
        return MarkedText(text.role, words, text.language, marks)

    def _place(self, cue: ShownCue) -> None:
        for at, part in enumerate(cue.parts):
            drawn = _drawn(cue, part)
            if cue.kind.marks:  # It has no text on the page to mark, so it brings its own.
                drawn = Drawn("survey/marked.html", _drawn(cue, part["translation"]))
            (self.rows[at].cues if len(cue.parts) == len(self.rows) else self.cues).append(drawn)


def _drawn(cue: ShownCue, part: Any) -> Drawn:
    return Drawn(f"{cue.kind.folder}/cue.html", part)
