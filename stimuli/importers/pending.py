"""A collection in memory, with what an import would add to it. Every check happens here, before any write."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, overload

from analysis.errors import InputError
from stimuli.models import Collection, ErrorSpan, Passage, Translation
from workspace.bulk import read_rows


def _defaults(model: type[Passage | Translation]) -> dict[str, object]:
    fields = model._meta.concrete_fields
    return {each.name: each.get_default() for each in fields if not each.is_relation and not each.primary_key}


PASSAGE, TRANSLATION = _defaults(Passage), _defaults(Translation)
LONGEST = {
    each.name: each.max_length
    for each in (*Passage._meta.concrete_fields, *Translation._meta.concrete_fields)
    if each.max_length
}
MOST_CHARACTERS = 50_000
# Studies may be built on these, so an import may fill them in and never change them.
FIXED = {"source", "reference", "text", "source_language", "target_language", "document"}
EMPTY: tuple[object, ...] = (None, "", [], {})
# A file's name and a line's number.
FileLine = tuple[str, int]
TextName = Literal[
    "key", "source", "reference", "document", "source_language", "target_language", "system", "text"
]


def tidy(text: str) -> str:
    """Strip the text and join accents to their letters. Marks that would only change order stay."""
    text = text.strip().replace("\r\n", "\n")
    composed = unicodedata.normalize("NFC", text)
    return composed if len(composed) < len(text) else text


@dataclass(slots=True, eq=False)
class PendingRow:
    """A passage or a translation: its values in the database, and those that the files give."""

    stored: dict[str, object]
    given: dict[str, object] = field(default_factory=dict)
    place: FileLine | None = None
    translations: dict[str, "PendingRow"] = field(default_factory=dict)

    @property
    def is_new(self) -> bool:
        return self.stored is PASSAGE or self.stored is TRANSLATION

    @overload
    def __getitem__(self, name: TextName) -> str: ...
    @overload
    def __getitem__(self, name: Literal["position"]) -> int | None: ...
    @overload
    def __getitem__(self, name: Literal["errors", "source_errors"]) -> list[ErrorSpan]: ...
    @overload
    def __getitem__(self, name: Literal["ratings"]) -> dict[str, dict[str, float]]: ...
    @overload
    def __getitem__(self, name: str) -> object: ...
    def __getitem__(self, name: str) -> object:
        """Return a field's value after the import. A given dictionary is laid over the stored one."""
        stored = self.stored[name]
        value = self.given.get(name, stored)
        if type(value) is dict and type(stored) is dict:
            return {**stored, **value}
        return value

    def changes(self) -> list[str]:
        return [name for name in self.given if self[name] != self.stored[name]]


class PendingImport:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.passages: dict[str, PendingRow] = {}
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.replaced: Counter[str] = Counter()
        if collection.pk:
            self._load()

    def _load(self) -> None:
        for row in read_rows(self.collection.passages.all(), list(PASSAGE)):
            stored = dict(zip(PASSAGE, row, strict=True))
            self.passages[stored["key"]] = PendingRow(stored)
        translations = Translation.objects.filter(passage__collection=self.collection)
        for key, *row in read_rows(translations, ["passage__key", *TRANSLATION]):
            stored = dict(zip(TRANSLATION, row, strict=True))
            if key in self.passages:
                self.passages[key].translations[stored["system"]] = PendingRow(stored)

    def pairs(self) -> Iterator[tuple[PendingRow, PendingRow]]:
        """Yield every translation, after its passage."""
        for passage in self.passages.values():
            for translation in passage.translations.values():
                yield passage, translation

    def passage(self, key: str, place: FileLine, **values: object) -> PendingRow:
        """Give values to the passage, which is added if it is new. Its first position stays."""
        row = self.passages.get(key)
        if row is None:
            row = self.passages[key] = PendingRow(PASSAGE)
        if row["position"] is not None:
            values.pop("position", None)
        self.give(row, place, key=key, **values)
        return row

    def translation(self, passage: PendingRow, system: str, place: FileLine, **values: object) -> PendingRow:
        """Give values to the system's translation, which is added if it is new."""
        row = passage.translations.get(system)
        if row is None:
            row = passage.translations[system] = PendingRow(TRANSLATION)
        self.give(row, place, system=system, **values)
        return row

    def give(self, row: PendingRow, place: FileLine, **values: object) -> None:
        """Set fields, or refuse the first that conflicts. An empty value erases and contradicts nothing."""
        for name, value in values.items():
            if value in EMPTY:
                continue
            stored = row.stored[name]
            if name in row.given:
                earlier = row.given[name]
                if _contradicts(earlier, value):
                    file, line = row.place or place
                    return self._conflict(row, place, name, f"on line {line} of {file}")
                if type(value) is dict and type(earlier) is dict:
                    value = {**value, **earlier}
            if _close(stored, value):
                value = stored
            if stored not in EMPTY and stored != value:
                if name in FIXED:
                    if tidy(str(stored)) != value:
                        return self._conflict(row, place, name, "in the collection")
                    continue
                if type(value) is not dict:
                    self.replaced[name] += 1
            longest = LONGEST.get(name, MOST_CHARACTERS)
            if type(value) is str and len(value) > longest:
                return self.refuse(place, f"the {_word(name)} is longer than {longest:,} characters")
            row.given[name] = value
        row.place = row.place or place
        return None

    def _conflict(self, row: PendingRow, place: FileLine, name: str, where: str) -> None:
        if "key" in row.stored:
            who, remedy = f"passage “{row['key']}”", "Different passages need different IDs"
        else:
            who, remedy = f"system “{row['system']}”", "A passage takes one translation from each system"
            if name != "text":
                remedy = "If the rows are different raters', map the rater column"
        self.refuse(place, f"{who} has another {_word(name)} {where}. {remedy}")

    def refuse(self, place: FileLine, cause: str) -> None:
        self.problems.append(f"{place[0]}, line {place[1]}: {cause}.")

    def check(self) -> None:
        if self.problems:
            raise InputError.listing("Nothing was imported.", self.problems)


def _contradicts(earlier: object, value: object) -> bool:
    if type(value) is dict and type(earlier) is dict:
        return any(earlier.get(key, each) != each for key, each in value.items())
    return earlier != value and not _close(earlier, value)


def _close(first: object, second: object) -> bool:
    return type(first) is float and type(second) is float and math.isclose(first, second, abs_tol=1e-12)


def _word(name: str) -> str:
    return {"text": "translation", "key": "passage ID"}.get(name, name.replace("_", " "))
