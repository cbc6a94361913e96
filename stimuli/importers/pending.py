"""A collection, with what an import would add to it. Every check happens here, before any write.

The passages wait on disk. An importer takes one out with `find`, gives it values and returns it with `put`.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple, overload

import msgspec

from analysis.batching import batches
from analysis.errors import InputError
from analysis.tables import Spool
from stimuli.importers.ties import Ties
from stimuli.models import Collection, ErrorSpan, Passage, Translation
from workspace.bulk import read_rows
from workspace.progress import progress_bar


def _defaults(model: type[Passage | Translation]) -> dict[str, object]:
    fields = model._meta.concrete_fields
    return {each.name: each.get_default() for each in fields if not each.is_relation and not each.primary_key}


PASSAGE, TRANSLATION = _defaults(Passage), _defaults(Translation)
DEFAULTS = PASSAGE | TRANSLATION
LONGEST = {
    each.name: each.max_length
    for each in (*Passage._meta.concrete_fields, *Translation._meta.concrete_fields)
    if each.max_length
}
MOST_CHARACTERS = 50_000
# Studies may be built on these, so an import may fill them in and never change them.
FIXED = {"source", "reference", "context", "text", "source_language", "target_language", "document"}
EMPTY: tuple[object, ...] = (None, "", [], {})
# A file's name and a line's number.
FileLine = tuple[str, int]
# A language pair and a document, each empty if unknown.
IdScope = tuple[str, str]
TextName = Literal[
    "key", "source", "reference", "document", "source_language", "target_language", "system", "text"
]


def trimmed(text: str) -> str:
    """Return a text as it is stored: without the space around it, and with line ends as in any system."""
    return text.strip().replace("\r\n", "\n")


def tidy(text: str) -> str:
    """Return a name, or a text in the form in which it is compared, with accents joined to their letters."""
    text = trimmed(text)
    composed = unicodedata.normalize("NFC", text)
    return composed if len(composed) < len(text) else text


def same_language(first: str, second: str) -> bool:
    """Whether two tags may mean the same, as zh and zh-Hans do. An empty one may mean any."""
    shorter, longer = sorted((first, second), key=len)
    return not shorter or f"{longer}-".startswith(f"{shorter}-")


class Problem(NamedTuple):
    file: str
    line: int
    cause: str


class PendingRow(msgspec.Struct, array_like=True, gc=False):
    """A passage or a translation: its values in the database, and those that the files give."""

    id: int | None = None
    # Without the fields that are at their defaults.
    stored: dict[str, object] = {}
    given: dict[str, object] = {}
    place: FileLine | None = None
    translations: dict[str, "PendingRow"] = {}

    @property
    def is_new(self) -> bool:
        return self.id is None

    @property
    def exists(self) -> bool:
        """Whether it is in the collection, or has been given any value."""
        return self.id is not None or bool(self.given)

    @overload
    def __getitem__(self, name: TextName) -> str: ...
    @overload
    def __getitem__(self, name: Literal["position"]) -> int | None: ...
    @overload
    def __getitem__(self, name: Literal["errors", "source_errors"]) -> list[ErrorSpan]: ...
    @overload
    def __getitem__(self, name: Literal["ratings"]) -> dict[str, dict[str, float]]: ...
    @overload
    def __getitem__(self, name: Literal["extra_references"]) -> list[str]: ...
    @overload
    def __getitem__(self, name: Literal["attributes", "scores"]) -> dict[str, object]: ...
    @overload
    def __getitem__(self, name: str) -> object: ...
    def __getitem__(self, name: str) -> object:
        """Return a field's value after the import. A given dictionary is laid over the stored one."""
        stored = self.stored.get(name, DEFAULTS[name])
        value = self.given.get(name, stored)
        if type(value) is dict and type(stored) is dict:
            return {**stored, **value}
        return value

    def changes(self) -> list[str]:
        return [name for name in self.given if self[name] != self.stored.get(name, DEFAULTS[name])]


class PendingImport:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        self.replaced: Counter[str] = Counter()
        self.systems: set[str] = set()
        self.ties: Ties = {}
        # Each passage's scope, in the order of the passages.
        self.scopes: dict[str, IdScope] = {}
        self._shared_scopes: dict[IdScope, IdScope] = {}
        self._spool = Spool(PendingRow)
        # Where in the spool each passage was last put.
        self._latest: dict[str, int] = {}
        if collection.pk:
            ids = list(collection.passages.values_list("pk", flat=True))
            with progress_bar("stored passages", total=len(ids)) as bar:
                for batch in batches(ids):
                    self._load(batch)
                    bar.update(len(batch))

    def _load(self, ids: list[int]) -> None:
        passages = list(read_rows(Passage.objects.filter(pk__in=ids).order_by("id"), ["id", *PASSAGE]))
        translations = Translation.objects.filter(passage__in=[row[0] for row in passages])
        rows = read_rows(translations.order_by("passage_id", "id"), ["id", *TRANSLATION, "passage"])
        groups = groupby(rows, itemgetter(-1))
        owner, group = next(groups, (None, ()))
        for pk, *values in passages:
            passage = _stored_row(pk, PASSAGE, values)
            if owner == pk:
                for translation_pk, *values, _ in group:
                    translation = _stored_row(translation_pk, TRANSLATION, values)
                    passage.translations[translation["system"]] = translation
                owner, group = next(groups, (None, ()))
            self.put(passage)

    def find(self, key: str) -> PendingRow:
        """Return a copy of the passage, or a blank row if there is none."""
        if key not in self._latest:
            return PendingRow()
        return self._spool[self._latest[key]]

    def put(self, passage: PendingRow) -> None:
        """Keep the passage as it is now."""
        key = passage["key"]
        source, target = passage["source_language"], passage["target_language"]
        scope = f"{source}-{target}" if source and target else "", passage["document"]
        self.scopes[key] = self._shared_scopes.setdefault(scope, scope)
        self.systems.update(passage.translations)
        self._latest[key] = len(self._spool)
        self._spool.append(passage)

    def passages(self) -> Iterator[PendingRow]:
        """Yield a copy of each passage, in order."""
        with progress_bar("passages", total=len(self._latest)) as bar:
            for batch in batches(self._latest.values()):
                yield from map(self._spool.__getitem__, batch)
                bar.update(len(batch))

    def describe(self, passage: PendingRow, key: str, place: FileLine, **values: object) -> None:
        """Give a passage its key and other values. Its languages and its place in a document stay."""
        if passage["position"] is not None and (passage["document"] or not values.get("document")):
            values.pop("position", None)
        if passage.exists:
            for name in ("source_language", "target_language"):
                if passage[name] and same_language(str(passage[name]), str(values.get(name, ""))):
                    values.pop(name, None)
            if values.get("position") is not None:
                passage.given["position"] = values.pop("position")
        self._give(passage, place, {"key": key, **values})

    def translation(self, passage: PendingRow, system: str, place: FileLine, **values: object) -> PendingRow:
        """Give values to the system's translation, which is added if it is new."""
        row = passage.translations.get(system)
        if row is None:
            row = passage.translations[system] = PendingRow()
        self._give(row, place, {"system": system, **values})
        return row

    def give(self, row: PendingRow, place: FileLine, **values: object) -> None:
        self._give(row, place, values)

    def _give(self, row: PendingRow, place: FileLine, values: dict[str, object]) -> None:
        """Set fields, or refuse the first that conflicts. An empty value erases and contradicts nothing."""
        for name, value in values.items():
            if not value and value in EMPTY:
                continue
            if name in row.given:
                earlier = row.given[name]
                if _contradicts(earlier, value):
                    file, line = row.place or place
                    return self._conflict(row, place, name, f"on line {line} of {file}")
                if type(value) is dict and type(earlier) is dict:
                    value = {**value, **earlier}
                elif type(value) is str:
                    continue
            stored = row.stored.get(name)
            if stored is not None and stored != value:
                if _close(stored, value):
                    value = stored
                elif name in FIXED:
                    if tidy(str(stored)) != tidy(str(value)):
                        return self._conflict(row, place, name, "in the collection")
                    continue
                elif type(value) is not dict:
                    self.replaced[name] += 1
            if type(value) is str and len(value) > (longest := LONGEST.get(name, MOST_CHARACTERS)):
                return self.refuse(place, f"the {_word(name)} is longer than {longest:,} characters")
            if type(value) is str and "\0" in value:  # from JSON inside a cell
                return self.refuse(place, f"the {_word(name)} has a NUL character, which no text may hold")
            row.given[name] = value
        row.place = row.place or place
        return None

    def _conflict(self, row: PendingRow, place: FileLine, name: str, where: str) -> None:
        if row["key"]:
            who, remedy = f"passage “{row['key']}”", "Different passages need different IDs"
        else:
            who, remedy = f"system “{row['system']}”", "A passage takes one translation from each system"
            if name != "text":
                remedy = "If the rows are different raters', map the rater column"
        self.refuse(place, f"{who} has another {_word(name)} {where}. {remedy}")

    def refuse(self, place: FileLine, cause: str) -> None:
        self.problems.append(Problem(*place, cause))

    def check(self) -> None:
        if self.problems:
            lines = [f"{each.file}, line {each.line}: {each.cause}." for each in self.problems]
            raise InputError.listing("Nothing was imported.", lines)


def _stored_row(pk: int, defaults: dict[str, object], values: Sequence[object]) -> PendingRow:
    named = zip(defaults.items(), values, strict=True)
    return PendingRow(pk, {name: value for (name, default), value in named if value != default})


def _contradicts(earlier: object, value: object) -> bool:
    if type(value) is dict and type(earlier) is dict:
        return any(earlier.get(key, each) != each for key, each in value.items())
    if type(value) is str and type(earlier) is str:
        return earlier != value and tidy(earlier) != tidy(value)
    return earlier != value and not _close(earlier, value)


def _close(first: object, second: object) -> bool:
    return type(first) is float and type(second) is float and math.isclose(first, second, abs_tol=1e-12)


def _word(name: str) -> str:
    return {"text": "translation", "key": "passage ID"}.get(name, name.replace("_", " "))
