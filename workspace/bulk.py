"""Reading and writing many rows without model instances, the same way on both databases.

Outside a transaction each batch commits alone, so SQLite's write lock is held for milliseconds.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

import msgspec
from django.db import connection, models, transaction
from django.db.models.functions import Cast

from analysis.batching import batches

Rows = Iterable[Sequence[object]]


@contextmanager
def short_transaction() -> Iterator[None]:
    """A transaction, then as long a pause. SQLite's waiting writers only poll, and would miss a short gap."""
    with transaction.atomic():
        start = time.monotonic()
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(time.monotonic() - start)


def _field(model: type[models.Model], path: str) -> models.Field:
    """The field at the end of a path such as `passage__key`."""
    name, _, rest = path.partition("__")
    field = model._meta.get_field(name)
    if not isinstance(field, models.Field):
        raise TypeError(f"{model._meta.label}.{name} is not a column.")
    if rest and isinstance(field, models.ForeignKey):
        return _field(field.target_field.model, rest)
    return field


def _json_places(model: type[models.Model], fields: Sequence[str]) -> list[int]:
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


def _values(batch: Sequence[Sequence[object]], width: int, json_places: list[int]) -> tuple[str, list[Any]]:
    """The placeholders of a VALUES clause, and its parameters, with those at `json_places` encoded."""
    parameters = list(chain.from_iterable(batch))
    for place in json_places:
        column = slice(place, None, width)
        parameters[column] = [msgspec.json.encode(value).decode() for value in parameters[column]]
    one_row = f"({', '.join(['%s'] * width)})"
    return ", ".join([one_row] * len(batch)), parameters


def column_of(model: type[models.Model], field: str) -> str:
    """The field's column name, quoted for SQL."""
    return connection.ops.quote_name(str(_field(model, field).column))


def insert_rows(
    model: type[models.Model],
    fields: Sequence[str],
    rows: Rows,
    *,
    json_as_text: bool = False,
    table: str = "",
) -> None:
    """Each row holds a value for each of `fields`, in the form that the database takes.

    A JSON field's value is encoded here, so None becomes JSON's null. With `json_as_text` the value is
    JSON text already, and None becomes SQL's NULL. `table` is one to fill in place of the model's own.
    """
    columns = ", ".join(column_of(model, name) for name in fields)
    table = table or model._meta.db_table
    json_places = [] if json_as_text else _json_places(model, fields)
    with connection.cursor() as cursor:
        for batch in batches(rows):
            values, parameters = _values(batch, len(fields), json_places)
            cursor.execute(f"INSERT INTO {table} ({columns}) VALUES {values}", parameters)


def update_rows(model: type[models.Model], fields: Sequence[str], rows: Rows) -> None:
    """Each row holds the fields' new values, then the primary key."""
    table = model._meta.db_table
    assignments = ", ".join(
        f"{column_of(model, name)} = CAST(v.column{number} AS {_field(model, name).db_type(connection)})"
        for number, name in enumerate(fields, 1)
    )
    match = f"{table}.id = v.column{len(fields) + 1}"
    json_places = _json_places(model, fields)
    with connection.cursor() as cursor:
        for batch in batches(rows):
            values, parameters = _values(batch, len(fields) + 1, json_places)
            sql = f"UPDATE {table} SET {assignments} FROM (VALUES {values}) AS v WHERE {match}"
            cursor.execute(sql, parameters)
