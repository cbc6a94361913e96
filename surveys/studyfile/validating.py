"""A document to unsaved rows, checked by the models' own forms."""

import contextlib
import difflib
import functools
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec
from django.db import models
from django.forms import ModelForm, modelform_factory

from analysis.errors import InputError
from stimuli.models import Collection, Passage, Translation
from surveys.draft.schema import FORMAT, PASSAGES, STUDY, Section
from surveys.models import Item, Question, Study
from surveys.models.fields import LinesField
from surveys.studyfile.yamltext import Unquoted

TRUTH_VALUES = {"true": True, "yes": True, "false": False, "no": False}
NULLS = ("", "~", "null")
# The collection's name comes from the study, so only its credit is in the file.
STIMULI = Section("stimuli", Collection, "name", (PASSAGES,))


class Rows:
    """Every row of a study file by model, parents first. Raises InputError with all that is wrong."""

    def __init__(self, document: Any, name: str) -> None:
        self.by_model: dict[type[models.Model], list[Any]] = defaultdict(list)
        self._named: dict[tuple[type[models.Model], int, str], Any] = {}
        self._problems: list[tuple[int, str]] = []
        if not isinstance(document, dict) or "format" not in document:
            raise InputError(f"{name}, line 1: not a study file, which starts with “format: {FORMAT}”.")
        if str(document["format"]) != str(FORMAT):
            self._note(document, "format", f"this release reads format {FORMAT} only")
        else:
            self.collection = Collection()
            if self._has_shape(document, "stimuli", dict):
                self._read(STIMULI, document["stimuli"], self.collection)
            self.study = Study()
            self._read(STUDY, document, self.study, other_keys=("format", "stimuli"))
        if self._problems:
            problems = [f"line {line}: {text}" if line else text for line, text in sorted(self._problems)]
            raise InputError.listing(f"{name} was not loaded:", problems)

    def _note(self, entry: dict[str, Any], key: str, problem: str) -> None:
        line = getattr(entry, "lines", {}).get(key) or getattr(entry, "line", 0)
        self._problems.append((line, f"{key}: {problem}" if key else problem))

    def _has_shape(self, entry: dict[str, Any], key: str, shape: type) -> bool:
        value: Any = entry.get(key)
        if _is_null(value):
            return False
        entries = value if isinstance(value, list) else [value]
        if isinstance(value, shape) and all(isinstance(part, dict) for part in entries):
            return True
        self._note(entry, key, "expected keys with values" if shape is dict else "expected a list of entries")
        return False

    def _read(
        self, section: Section, entry: dict[str, Any], row: Any, other_keys: Iterable[str] = ()
    ) -> None:
        known = [field.name for field in section.fields] + [child.name for child in section.children]
        for key in entry.keys() - known - set(other_keys):
            self._note(entry, key, f"unknown key in {section.name}{_suggestion(key, known)}")
        self._fill(section, entry, row)
        for child in section.children:
            if self._has_shape(entry, child.name, list):
                self._read_list(child, entry[child.name], row)

    def _read_list(self, section: Section, entries: list[dict[str, Any]], parent: Any) -> None:
        identifying = [
            name
            for constraint in section.model._meta.constraints
            for name in getattr(constraint, "fields", ())
            if name != section.parent
        ]
        seen = set()
        for order, entry in enumerate(entries):
            identity = tuple(str(entry.get(name) or "") for name in identifying)
            if identity and identity in seen:
                self._note(entry, identifying[0], f"“{identity[0]}” is in {section.name} twice")
            seen.add(identity)
            row: Any = section.model(**{section.parent: parent})
            if hasattr(row, "order"):
                row.order = order
            self.by_model[section.model].append(row)
            self._named[
                section.model, _scope(section.model, row), identity[0].strip() if identity else ""
            ] = row
            self._read(section, entry, row)

    def _fill(self, section: Section, entry: dict[str, Any], row: Any) -> None:
        data, refused = {}, set()
        for field in section.fields:
            value = entry.get(field.name)
            try:
                if not field.is_relation:
                    data[field.name] = _form_value(field, field.get_default() if _is_null(value) else value)
                elif not _is_null(value):
                    setattr(row, field.name, self._referred_to(field.related_model, row, str(value)))
                elif not field.null:
                    raise ValueError("this key is required")
            except ValueError as error:
                self._note(entry, field.name, str(error))
                refused.add(field.name)
        form = _form_class(section)(data, instance=row)
        for key, messages in form.errors.items():
            if not refused:
                self._note(entry, "" if key == "__all__" else key, " ".join(map(str, messages)))

    def _referred_to(self, model: Any, row: Any, name: str) -> Any:
        scope = _scope(model, row)
        if (found := self._named.get((model, scope, name))) is None:
            names = [key for kind, within, key in self._named if (kind, within) == (model, scope)]
            raise ValueError(f"there is no {model._meta.verbose_name} “{name}”{_suggestion(name, names)}")
        return found


def _scope(model: type[models.Model], row: Any) -> int:
    """Translations are named within a passage, questions within a block, and the rest within the file."""
    if model is Translation:
        holder = row if isinstance(row, Translation | Item) else row.item
        return id(getattr(holder, "passage", None))
    if model is Question:
        return id((row.stage if isinstance(row, Question) else row.item).block)
    return 0


def _suggestion(name: str, names: list[str]) -> str:
    return "".join(f"; did you mean “{close}”?" for close in difflib.get_close_matches(name, names, 1))


def _is_null(value: Any) -> bool:
    return value is None or (isinstance(value, Unquoted) and value in NULLS)


def _form_value(field: models.Field[Any, Any], value: Any) -> Any:
    if isinstance(field, models.JSONField) and not isinstance(field, LinesField):
        if not isinstance(value, type(default := field.get_default())):
            raise ValueError("expected a list" if isinstance(default, list) else "expected keys with values")
        return msgspec.json.encode(_typed(value)).decode()
    parts = value if isinstance(field, LinesField) and isinstance(value, list) else [value]
    if any(isinstance(part, dict | list) for part in parts):
        raise ValueError("expected plain text; put quotes around text with a colon or brackets")
    if any(isinstance(part, str) and part.encode(errors="replace").decode() != part for part in parts):
        raise ValueError("holds an escape that is not a character")
    if isinstance(field, models.BooleanField) and isinstance(value, str):
        if value.lower() not in TRUTH_VALUES:
            raise ValueError(f"expected true or false, not “{value}”")
        return TRUTH_VALUES[value.lower()]
    return value.rstrip("\n") if isinstance(value, str) else value


def _typed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _typed(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_typed(part) for part in value]
    if isinstance(value, Unquoted):
        with contextlib.suppress(msgspec.DecodeError):
            return msgspec.json.decode(str(value))
        return str(value)
    return value


class _RowForm(ModelForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if isinstance(self.instance, Passage | Translation):
            for field in self.fields.values():
                field.strip = False  # type: ignore[attr-defined]  # Error spans count from the first character.

    def validate_unique(self) -> None:
        """A file replaces the study with its slug, and repeats within it are found above."""


@functools.cache
def _form_class(section: Section) -> type[ModelForm]:
    names = [field.name for field in section.fields if not field.is_relation]
    return modelform_factory(section.model, _RowForm, fields=names)
