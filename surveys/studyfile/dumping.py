"""A draft as a document: the plain data of its study file."""

import functools

from django.db.models import Model

from stimuli.models import Passage, Translation
from surveys.draft.drafts import items_of
from surveys.draft.schema import FORMAT, LIVE, PASSAGES, STUDY, Section
from surveys.models import Study
from surveys.models.documents import Document, Entry, Json, as_document
from workspace.names import numbered_names


def dump(draft: Study) -> Document:
    """Return a `whole_draft` as a document, without the keys that have their default values."""
    passages = list(dict.fromkeys(item.passage for item in items_of(draft)))
    passage_keys = _distinct_keys(passages)
    document: Entry = {"format": FORMAT, **_dump_row(STUDY, draft, passage_keys)}
    if passages:
        document["stimuli"] = _dump_stimuli(passage_keys)
    return as_document(document)


def _dump_stimuli(passage_keys: dict[Passage, str]) -> Entry:
    """Return the passages, under the joined credits of all the collections that they come from."""
    stimuli: Entry = {}
    for name, separator in (("provenance", "\n"), ("licence", "; ")):
        credits = dict.fromkeys(getattr(passage.collection, name) for passage in passage_keys)
        if joined := separator.join(filter(None, credits)):
            stimuli[name] = joined
    stimuli["passages"] = [
        {**_dump_row(PASSAGES, passage, passage_keys), "key": key} for passage, key in passage_keys.items()
    ]
    return stimuli


def without_live_settings(document: Document) -> Document:
    """Return the document without what may change while a study runs."""
    live = {*Study.LIVE_FIELDS, *(section.name for section in LIVE)}
    return as_document({name: value for name, value in document.items() if name not in live})


def _distinct_keys(passages: list[Passage]) -> dict[Passage, str]:
    """Return a key for each passage, numbered where passages of different collections share one."""
    by_key: dict[str, Passage] = {}
    for passage in passages:
        key = next(key for key in numbered_names(passage.key, "-") if key not in by_key)
        by_key[key] = passage
    return {passage: key for key, passage in by_key.items()}


@functools.cache
def _defaults(section: Section) -> list[tuple[str, object]]:
    return [(field.name, field.get_default()) for field in section.fields]


def _dump_row(section: Section, row: Model, passage_keys: dict[Passage, str]) -> Entry:
    entry: Entry = {}
    for name, default in _defaults(section):
        value = getattr(row, name)
        if value == default and name != "kind":
            continue
        match value:
            case str():
                value = value.replace("\r\n", "\n")
            case Passage():
                value = passage_keys[value]
            case Translation():
                value = value.system
            case Model():
                value = str(value)
            case float() if value.is_integer():
                value = int(value)
            case dict():
                value = _sorted_keys(value)
            case list():
                value = [_sorted_keys(part) for part in value]
        entry[name] = value
    for child in section.children:
        if parts := getattr(row, child.name).all():
            entry[child.name] = [_dump_row(child, part, passage_keys) for part in parts]
    return entry


def _sorted_keys(value: Json) -> Json:
    """Return the value with its keys sorted, as the two databases return stored JSON in different orders."""
    return {key: _sorted_keys(value[key]) for key in sorted(value)} if isinstance(value, dict) else value
