"""The shapes of the task's checked options, frozen data and gold standard."""

from typing import NotRequired, TypedDict

from surveys.plugins import JsonObject


class CorrectionOptions(TypedDict):
    causes: str
    all_translations: bool
    propose_alignments: bool
    guide: str


class Candidate(TypedDict):
    """One of the translations that are offered for correcting."""

    system: str
    text: str
    # The words of the source and of this translation.
    source: list[str]
    words: list[str]
    # The alignment, as pairs of a place in `source` and a place in `words`.
    links: list[list[int]]
    # The operations that correct it, as JSON. Missing where the item has no gold standard.
    gold: NotRequired[str]


class CorrectionData(TypedDict):
    # The passage's key.
    passage: str
    source: str
    source_language: str
    target_language: str
    translations: list[Candidate]
    # Pairs of a cause's name and its explanation.
    causes: list[list[str]]
    # The steps of a guided practice, as pairs of an action and its instruction.
    guide: list[list[str]]
    # Whether publishing proposes the alignments that are missing.
    propose: bool


class GoldEntry(TypedDict):
    """The gold standard of one translation, as an item and a study file hold it."""

    # The translation's words with spaces between, so that the entry never outlives a change to them.
    words: str
    # Each has the fields of an `Operation`. A translation that is right has none.
    operations: NotRequired[list[JsonObject]]
