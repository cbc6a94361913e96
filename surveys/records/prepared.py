"""SQL that each connection plans once. On PostgreSQL, planning cost the page loop more than running did."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from django.db import connections, models, transaction

PARAMETER = re.compile(r"%\((\w+)\)s")


class Statement:
    def __init__(self, name: str, sql: str) -> None:
        self.sql = sql
        names = list(dict.fromkeys(PARAMETER.findall(sql)))
        numbered = PARAMETER.sub(lambda match: f"${names.index(match[1]) + 1}", sql)
        self.preparation = f"PREPARE {name} AS {numbered}"
        self.call = f"EXECUTE {name}({', '.join(f'%({parameter})s' for parameter in names)})"


def run(*statements: Statement, **values: Any) -> Any:
    """Runs them all or none. Returns the last one's rows, or how many rows it changed."""
    connection: Any = connections["default"]
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            _prepare(connection, cursor, statements)
            # Statements sent together run as one transaction, in one round trip.
            return _result(cursor, ";".join([statement.call for statement in statements]), values)
    with connection.cursor() as cursor:
        if len(statements) == 1:  # SQLite keeps its plans without being asked.
            return _result(cursor, statements[0].sql, values)
        with transaction.atomic(savepoint=False):
            return [_result(cursor, statement.sql, values) for statement in statements][-1]


def _prepare(connection: Any, cursor: Any, statements: Sequence[Statement]) -> None:
    if getattr(connection, "prepared_on", None) is not connection.connection:
        connection.prepared_on, connection.prepared = connection.connection, set()
    for statement in statements:
        if statement not in connection.prepared:
            cursor.execute(statement.preparation)
            connection.prepared.add(statement)


def _result(cursor: Any, sql: str, values: Mapping[str, Any]) -> Any:
    cursor.execute(sql, values)
    return cursor.fetchall() if cursor.cursor.description else cursor.cursor.rowcount


class Columns:
    """Some of a model's columns. In the instances made from them, any other field loads when first used."""

    def __init__(self, model: Any, alias: str, names: str) -> None:
        self.model = model
        self.fields = [field for field in model._meta.concrete_fields if field.name in names.split()]
        self.names = [field.attname for field in self.fields]
        self.sql = ", ".join(f'{alias}."{field.column}"' for field in self.fields)

    def take(self, values: Any) -> Any:
        """Reads its share of an iterator over one row."""
        converted = [
            msgspec.json.decode(value) if isinstance(field, models.JSONField) else value
            for field, value in zip(self.fields, values, strict=False)
        ]
        return self.model.from_db("default", self.names, converted)
