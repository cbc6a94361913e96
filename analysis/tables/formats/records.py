"""Rows of JSON: objects whose keys are the columns, one after another or in lists."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

import msgspec

from analysis.errors import InputError
from analysis.tables.files import check_shape
from analysis.tables.header import Row
from analysis.tables.spool import Spool
from analysis.tables.text import Text
from analysis.wording import listed

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
STARTS_AS_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
STARTS_AS_NAMED_LISTS = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\[\s*\{')
UP_TO_AN_OBJECT = re.compile(r'(?:[^"{]|"(?:\\.|[^"\\])*+")*+')
# The column that says which of several named lists a row is from.
LIST_NAME = "json_list"
SPACE = re.compile(r"\s*")
# The line on which an object starts, and the object.
Record = tuple[int, dict[str, object]]


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key is repeated")
    return record


_decoder = json.JSONDecoder(object_pairs_hook=_object)
_encode = json.JSONEncoder(ensure_ascii=False).encode


def is_json(text: Text) -> bool:
    start = text.stream().read(1000)
    return text.file.suffix in (".jsonl", ".ndjson", ".json") or bool(STARTS_AS_JSON.match(start))


def json_rows(text: Text) -> Iterator[Row]:
    """The first row is a header made of every key. Lists and objects within an object stay JSON text."""
    columns: dict[str, None] = {}
    name, rows = text.file.name, Spool(tuple[int, list[str]])
    for line, record in _records(text):
        if record.keys() != columns.keys():
            _check_storable("".join(record), name, line)
            columns.update(dict.fromkeys(record))
        cells = [_text(record.get(column)) for column in columns]
        _check_storable("".join(cells), name, line)
        rows.append((line, cells))
        check_shape(name, len(rows), len(columns))
    if columns:
        yield rows[0][0], list(columns)
        yield from ((line, cells + [""] * (len(columns) - len(cells))) for line, cells in rows if any(cells))


def _check_storable(text: str, name: str, line: int) -> None:
    if "\0" in text or (not text.isascii() and UNSTORABLE.search(text)):
        raise InputError(
            f"{name}, line {line}: there is a NUL or half a surrogate pair, which no text may hold."
        )


def _records(text: Text) -> Iterator[Record]:
    start = text.stream().read(1000)
    if start.lstrip().startswith("["):
        return _listed_records(text, _list_items)
    if STARTS_AS_NAMED_LISTS.match(start) and (sizes := _list_sizes(text)):
        return _listed_records(text, partial(_named_list_items, sizes))
    return _line_records(text)


def _list_sizes(text: Text) -> dict[str, int]:
    """Return nothing unless the whole file is one object of lists of objects, as comet-score writes."""
    try:
        lists = msgspec.convert(_decoder.decode(text.stream().read()), dict[str, list[dict[str, object]]])
    except (ValueError, RecursionError):
        return {}
    return {name: len(items) for name, items in lists.items()}


def _named_list_items(sizes: dict[str, int], source: str) -> Iterator[tuple[int, object]]:
    end = source.index("{") + 1
    for name, size in sizes.items():
        for _ in range(size):
            start = _after(UP_TO_AN_OBJECT, source, end)
            record, end = _decoder.raw_decode(source, start)
            yield start, {LIST_NAME: name, **record} if len(sizes) > 1 else record


def _line_records(text: Text) -> Iterator[Record]:
    for line, source in enumerate(text.stream(), 1):
        if source.strip():
            try:
                yield line, _as_record(_decoder.decode(source))
            except (ValueError, RecursionError) as error:
                raise _refusal(text, line, "one JSON object on each line", error) from error


def _listed_records(text: Text, items: Callable[[str], Iterator[tuple[int, object]]]) -> Iterator[Record]:
    """Objects that share a line are numbered as if each had its own, so that no two rows have one number."""
    source = text.stream().read()
    line, number, counted = 1, 0, 0
    try:
        for start, value in items(source):
            line, counted = line + source.count("\n", counted, start), start
            number = max(line, number + 1)
            yield number, _as_record(value)
    except (ValueError, RecursionError) as error:
        raise _refusal(text, getattr(error, "lineno", line), "a JSON list of objects", error) from error


def _list_items(source: str) -> Iterator[tuple[int, object]]:
    """Yield each item of one or more lists, and where it starts. One at a time, they take little memory."""
    at, awaited = _after(SPACE, source, 0), "["
    while at < len(source) or awaited != "[":
        mark = source[at : at + 1]
        if not mark or mark not in awaited:
            raise json.JSONDecodeError(f"{listed(list(awaited), 'or')} is missing", source, at)
        at = _after(SPACE, source, at + 1)
        if mark == "]":
            awaited = "["
            continue
        awaited = ",]"
        if not source.startswith("]", at):
            value, end = _decoder.raw_decode(source, at)
            yield at, value
            at = _after(SPACE, source, end)


def _after(skipped: re.Pattern[str], source: str, start: int) -> int:
    found = skipped.match(source, start)
    return found.end() if found else start


def _as_record(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ValueError("this is no object")
    return value


def _refusal(text: Text, line: int, expected: str, error: Exception) -> InputError:
    return InputError(f"{text.file.name}, line {line}: expected {expected} ({getattr(error, 'msg', error)}).")


def _text(value: object) -> str:
    if type(value) in (str, int, float):
        return str(value)
    return "" if value is None else _encode(value)
