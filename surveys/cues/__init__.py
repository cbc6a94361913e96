"""The contract of a cue: an aid shown with a translation. Each subfolder is one."""

from typing import NamedTuple

from surveys.plugins import Data, Material, Plugin, discover


class Showing(NamedTuple):
    # What `cue.html` may see, as `cue`: one part for the whole translation, or one for each segment.
    parts: list[Data]
    # What the export says that the participant saw.
    record: str


class CueKind(Plugin):
    # True where `cue.html` draws a text itself. A part then maps "translation", and perhaps "source", to
    # what it needs, and `legend.html` follows the texts.
    marks = False

    def show(self, options: Data, material: Material) -> Showing:
        """InputError is a publishing error."""
        raise NotImplementedError

    def show_wrongly(self, options: Data, material: Material) -> Showing:
        raise NotImplementedError

    def is_blank(self, parts: list[Data]) -> bool:
        """Whether these tell a participant nothing. A cue that is blank on every item stops publishing."""
        return False


def cue_kinds() -> dict[str, CueKind]:
    return discover(__name__)
