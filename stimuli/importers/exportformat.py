"""The table that `export_stimuli` writes and `import_stimuli` reads back whole.

What a person would read or change has a column. Everything else is JSON in the column `details`.
"""

import re
import zlib
from collections.abc import Mapping
from typing import Annotated, Literal, TypedDict

import msgspec
from msgspec import Meta

from stimuli.models import HUMAN_SCORES, Index, Pairs, SystemScores

Attributes = dict[str, str | int | float | bool]
# By column: the field that it holds.
PASSAGE_TEXTS = {
    "passage": "key",
    "source": "source",
    "reference": "reference",
    "source_language": "source_language",
    "target_language": "target_language",
    "document": "document",
    "context": "context",
}
TRANSLATION_TEXTS = {"system": "system", "translation": "text", "label": "label"}
COLUMNS = (
    *("passage", "source", "reference", *TRANSLATION_TEXTS, *HUMAN_SCORES, "confirmed"),
    *("source_language", "target_language", "document", "position", "context"),
)
AS_JSON = ("ratings", "errors", "source_errors")
DETAILS = "details"
# Suggestions are cut into pieces, each short enough for a cell in Excel.
SUGGESTIONS_A_CELL = 16_000
SPREAD = re.compile(r"(attribute|passage_attribute|(?:reference|suggestions)(?=_[0-9]+$))_(.*)|(.*)_settings")
RESERVED = {*COLUMNS, *AS_JSON, DETAILS, "mqm"}


class Ends(TypedDict):
    low: float | None
    high: float | None


class Threshold(TypedDict):
    """One of a collection's thresholds, as it is stored."""

    label: str
    bounds: Annotated[
        dict[Literal["fluency", "adequacy", "fluency_z", "adequacy_z"], Ends], Meta(min_length=1)
    ]


class CollectionDetails(msgspec.Struct, omit_defaults=True):
    provenance: str = ""
    licence: str = ""
    thresholds: list[Threshold] = []
    system_scores: list[SystemScores] = []


class Tie(msgspec.Struct, omit_defaults=True):
    """How a longer translation is made from those of another collection."""

    # Each one's passage key and system.
    parts: Annotated[list[tuple[str, str]], Meta(min_length=1)]
    centre: Index | None = None
    # What the parts last gave to its fields.
    carried: dict[str, object] = {}

    def __post_init__(self) -> None:
        if self.centre is not None and self.centre >= len(self.parts):
            raise ValueError("the centre is not among the parts")


class Details(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    # These show whether the texts, or the label and context that a verdict is on, were changed in the file.
    checksum: int | None = None
    checked: int | None = None
    # By column: values that a cell does not keep exactly, such as a number among attributes.
    exact: Attributes = {}
    segment_scores: dict[str, list[float]] = {}
    words: Pairs = []
    source_words: Pairs = []
    word_tags: list[Literal["OK", "BAD"]] = []
    alignments: Pairs = []
    origin: dict[str, str] = {}
    passage_origin: dict[str, str] = {}
    tie: Tie | None = None
    # In the first row only.
    collection: CollectionDetails | None = None


# The fields of a translation that `Details` has under the same names.
IN_DETAILS = ("segment_scores", "words", "source_words", "word_tags", "alignments", "origin")


def checksum(cells: Mapping[str, object]) -> int:
    return zlib.crc32(f"{cells['source']}\0{cells['reference']}\0{cells['translation']}".encode())


def verdict_checksum(cells: Mapping[str, object]) -> int:
    return zlib.crc32(f"{cells['label']}\0{cells['context']}".encode())


def score_column(name: str) -> str:
    """A score's column has its name, marked if that name would be read as something else."""
    if SPREAD.fullmatch(name):
        return f"score_{name}_"
    return f"score_{name}" if name in RESERVED else name


def score_in(column: str) -> str:
    unmarked = column.removeprefix("score_")
    marked = (name for name in (unmarked, unmarked.removesuffix("_")) if score_column(name) == column)
    return next(marked, column)
