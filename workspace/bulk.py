"""Reading and writing many rows without model instances, the same way on both databases.

Outside a transaction each batch commits alone, so SQLite's write lock is held for milliseconds.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from django.db import connection, models
from django.db.models.functions import Cast

from analysis.batching import batches

Rows = Iterable[Sequence[Any]]


def _field(model: Any, path: str) -> Any:
    name, _, rest = path.partition("__")
    field = model._meta.get_field(name)
    return _field(field.related_model, rest) if rest else field


def _json_places(model: Any, fields: Sequence[str]) -> list[int]:
    return [i for i, name in enumerate(fields) if isinstance(_field(model, name), models.JSONField)]


def read_rows(queryset: models.QuerySet, fields: Sequence[str]) -> Iterator[list[Any]]:
    """Like values_list, with JSON decoded several times faster."""
    places = _json_places(queryset.model, fields)
    selected = [Cast(name, models.TextField()) if i in places else name for i, name in enumerate(fields)]
    for values in queryset.values_list(*selected).iterator(chunk_size=2000):
        row = list(values)
        for place in places:
            row[place] = msgspec.json.decode(row[place])
        yield row


def _values(model: Any, fields: Sequence[str], batch: Sequence[Sequence[Any]]) -> tuple[str, list[Any]]:
    parameters = [value for row in batch for value in row]
    for place in _json_places(model, fields):
        column = slice(place, None, len(fields))
        parameters[column] = [msgspec.json.encode(value).decode() for value in parameters[column]]
    return ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(batch)), parameters


def column_of(model: Any, field: str) -> str:
    return connection.ops.quote_name(_field(model, field).column)


def insert_rows(model: Any, fields: Sequence[str], rows: Rows) -> None:
    columns = ", ".join(column_of(model, name) for name in fields)
    with connection.cursor() as cursor:
        for batch in batches(rows):
            values, parameters = _values(model, fields, batch)
            cursor.execute(f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {values}", parameters)


def update_rows(model: Any, fields: Sequence[str], rows: Rows) -> None:
    """Each row holds the fields' new values, then the primary key."""
    table = model._meta.db_table
    assignments = ", ".join(
        f"{column_of(model, name)} = CAST(v.column{number} AS {_field(model, name).db_type(connection)})"
        for number, name in enumerate(fields, 1)
    )
    match = f"{table}.id = v.column{len(fields) + 1}"
    with connection.cursor() as cursor:
        for batch in batches(rows):
            values, parameters = _values(model, [*fields, "id"], batch)
            sql = f"UPDATE {table} SET {assignments} FROM (VALUES {values}) AS v WHERE {match}"
            cursor.execute(sql, parameters)
