"""A draft as a document: the plain data of its study file."""

from typing import Any

from django.db.models import Model

from stimuli.models import Passage, Translation
from surveys.draft.drafts import items_of
from surveys.draft.schema import FORMAT, LIVE, PASSAGES, STUDY, Section
from surveys.models import Study
from workspace.names import numbered_names

Document = dict[str, Any]


def dump(draft: Study) -> Document:
    """Takes a `whole_draft`. Whatever has its default value is left out."""
    passages = list(dict.fromkeys(item.passage for item in items_of(draft)))
    keys = _distinct_keys(passages)
    document = {"format": FORMAT, **_dump_row(STUDY, draft, keys)}
    if passages:
        credit = {
            name: separator.join(
                dict.fromkeys(text for passage in passages if (text := getattr(passage.collection, name)))
            )
            for name, separator in (("provenance", "\n"), ("licence", "; "))
        }
        document["stimuli"] = {
            **{name: text for name, text in credit.items() if text},
            "passages": [
                {**_dump_row(PASSAGES, passage, keys), "key": keys[passage]} for passage in passages
            ],
        }
    return document


def without_live_settings(document: Document) -> Document:
    live = {*Study.LIVE_FIELDS, *(section.name for section in LIVE)}
    return {name: value for name, value in document.items() if name not in live}


def _distinct_keys(passages: list[Passage]) -> dict[Passage, str]:
    """Passages of different collections may share a key."""
    by_key: dict[str, Passage] = {}
    for passage in passages:
        key = next(key for key in numbered_names(passage.key, "-") if key not in by_key)
        by_key[key] = passage
    return {passage: key for key, passage in by_key.items()}


def _dump_row(section: Section, row: Model, passage_keys: dict[Passage, str]) -> Document:
    entry: Document = {}
    for field in section.fields:
        value = getattr(row, field.name)
        if value == field.get_default() and field.name != "kind":
            continue
        match value:
            case Passage():
                value = passage_keys[value]
            case Translation():
                value = value.system
            case Model():
                value = str(value)
            case str():
                value = value.replace("\r\n", "\n")
            case float() if value.is_integer():
                value = int(value)
            case dict():
                value = _sorted_keys(value)
            case list():
                value = [_sorted_keys(part) for part in value]
        entry[field.name] = value
    for child in section.children:
        if rows := [_dump_row(child, part, passage_keys) for part in getattr(row, child.name).all()]:
            entry[child.name] = rows
    return entry


def _sorted_keys(value: Any) -> Any:
    """The two databases return stored JSON in different orders."""
    return {key: _sorted_keys(value[key]) for key in sorted(value)} if isinstance(value, dict) else value
