"""A collection in memory, with what an import would add to it. Every check happens here, before any write."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from analysis.errors import InputError
from stimuli.models import Collection, Passage, Translation
from workspace.bulk import read_rows


def _defaults(model: Any) -> dict[str, Any]:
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
Place = tuple[str, int]


def tidy(text: str) -> str:
    """No padding, and accents joined to their letters. Marks that would only change order are left alone."""
    text = text.strip().replace("\r\n", "\n")
    composed = unicodedata.normalize("NFC", text)
    return composed if len(composed) < len(text) else text


@dataclass(slots=True, eq=False)
class Entry:
    """A passage or a translation: its values in the database, and those that the files give."""

    stored: dict[str, Any]
    given: dict[str, Any] = field(default_factory=dict)
    place: Place | None = None
    translations: dict[str, "Entry"] = field(default_factory=dict)

    @property
    def is_new(self) -> bool:
        return self.stored is PASSAGE or self.stored is TRANSLATION

    def __getitem__(self, name: str) -> Any:
        value = self.given.get(name, self.stored[name])
        return {**self.stored[name], **value} if type(value) is dict else value

    def changes(self) -> list[str]:
        return [name for name in self.given if self[name] != self.stored[name]]


class Draft:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.passages: dict[str, Entry] = {}
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.replaced: Counter[str] = Counter()
        if collection.pk:
            self._load()

    def _load(self) -> None:
        for row in read_rows(self.collection.passages.all(), list(PASSAGE)):
            stored = dict(zip(PASSAGE, row, strict=True))
            self.passages[stored["key"]] = Entry(stored)
        translations = Translation.objects.filter(passage__collection=self.collection)
        for key, *row in read_rows(translations, ["passage__key", *TRANSLATION]):
            stored = dict(zip(TRANSLATION, row, strict=True))
            if key in self.passages:
                self.passages[key].translations[stored["system"]] = Entry(stored)

    def pairs(self) -> Iterator[tuple[Entry, Entry]]:
        for passage in self.passages.values():
            for translation in passage.translations.values():
                yield passage, translation

    def passage(self, key: str, place: Place, **values: Any) -> Entry:
        if (entry := self.passages.get(key)) is None:
            entry = self.passages[key] = Entry(PASSAGE)
        if entry["position"] is not None:
            values.pop("position", None)
        self.give(entry, place, key=key, **values)
        return entry

    def translation(self, passage: Entry, system: str, place: Place, **values: Any) -> Entry:
        if (entry := passage.translations.get(system)) is None:
            entry = passage.translations[system] = Entry(TRANSLATION)
        self.give(entry, place, system=system, **values)
        return entry

    def give(self, entry: Entry, place: Place, **values: Any) -> None:
        """An empty value says nothing, so it never erases or contradicts another."""
        for name, value in values.items():
            if value is None or value in ("", [], {}):
                continue
            earlier, stored = entry.given.get(name, value), entry.stored[name]
            if type(value) is dict:
                value = {**value, **earlier} if name in entry.given else value
                differs = any(earlier.get(key, each) != each for key, each in values[name].items())
            else:
                differs = earlier != value and not _close(earlier, value)
            if differs:
                return self._conflict(entry, place, name, "on line {1} of {0}".format(*entry.place or place))
            if _close(stored, value):
                value = stored
            if stored != value and stored is not None and stored not in ("", [], {}):
                if name in FIXED and tidy(stored) != value:
                    return self._conflict(entry, place, name, "in the collection")
                if name in FIXED:
                    continue
                self.replaced[name] += type(value) is not dict
            if type(value) is str and len(value) > (longest := LONGEST.get(name, MOST_CHARACTERS)):
                return self.refuse(place, f"the {_word(name)} is longer than {longest:,} characters")
            entry.given[name] = value
        entry.place = entry.place or place
        return None

    def _conflict(self, entry: Entry, place: Place, name: str, where: str) -> None:
        if "key" in entry.stored:
            who, remedy = f"passage “{entry['key']}”", "Different passages need different IDs"
        else:
            who, remedy = f"system “{entry['system']}”", "A passage takes one translation from each system"
            if name != "text":
                remedy = "If the rows are different raters', map the rater column"
        self.refuse(place, f"{who} has another {_word(name)} {where}. {remedy}")

    def refuse(self, place: Place, cause: str) -> None:
        self.problems.append(f"{place[0]}, line {place[1]}: {cause}.")

    def check(self) -> None:
        if self.problems:
            raise InputError.listing("Nothing was imported.", self.problems)


def _close(first: Any, second: Any) -> bool:
    return type(first) is type(second) is float and math.isclose(first, second, abs_tol=1e-12)


def _word(name: str) -> str:
    return {"text": "translation", "key": "passage ID"}.get(name, name.replace("_", " "))
