"""Rows of a JSON Lines file: one object a line, whose keys are the columns."""

import json
import re
from collections.abc import Iterator

from analysis.errors import InputError
from analysis.tables.files import check_shape
from analysis.tables.header import Row
from analysis.tables.spool import Spool
from analysis.tables.text import Text

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key is repeated")
    return record


_decode = json.JSONDecoder(object_pairs_hook=_object).decode
_encode = json.JSONEncoder(ensure_ascii=False).encode


def json_rows(text: Text) -> Iterator[Row]:
    """The first row is a header made of every key. Lists and objects stay JSON text."""
    columns: dict[str, None] = {}
    name, rows = text.file.name, Spool(tuple[int, list[str]])
    for line, source in enumerate(text.stream(), 1):
        if source.strip():
            record = _record(source, f"{name}, line {line}")
            if record.keys() != columns.keys():
                columns.update(dict.fromkeys(record))
            rows.append((line, [_text(record.get(column)) for column in columns]))
            check_shape(name, len(rows), len(columns))
    if columns:
        yield rows[0][0], list(columns)
        yield from ((line, cells + [""] * (len(columns) - len(cells))) for line, cells in rows if any(cells))


def _record(source: str, place: str) -> dict[str, object]:
    try:
        record = _decode(source)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise InputError(f"{place}: expected one JSON object on each line ({cause}).") from error
    if not isinstance(record, dict):
        raise InputError(f"{place}: expected one JSON object on each line.")
    if "\\u" in source and any(UNSTORABLE.search(_text(value)) for value in record.values()):
        raise InputError(f"{place}: there is a NUL or half a surrogate pair, which no text may hold.")
    return record


def _text(value: object) -> str:
    if type(value) in (str, int, float):
        return str(value)
    return "" if value is None else _encode(value)
