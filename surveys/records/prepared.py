"""SQL that each connection plans once. On PostgreSQL, planning cost the page loop more than running did."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import msgspec
from django.db import connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

PARAMETER = re.compile(r"%\((\w+)\)s")
ModelT = TypeVar("ModelT", bound=models.Model)


class Statement:
    """SQL with named parameters, as it is sent to SQLite and as PostgreSQL prepares and calls it."""

    def __init__(self, name: str, sql: str) -> None:
        self.sql = sql
        names = list(dict.fromkeys(PARAMETER.findall(sql)))
        numbered = PARAMETER.sub(lambda match: f"${names.index(match[1]) + 1}", sql)
        arguments = ", ".join(f"%({parameter})s" for parameter in names)
        self.preparation = f"PREPARE {name} AS {numbered}"
        self.call = f"EXECUTE {name}({arguments})"


# By the driver's connection, so that a new connection starts with none.
_prepared: WeakKeyDictionary[object, set[Statement]] = WeakKeyDictionary()


class StatementResult(NamedTuple):
    """Of the last statement: the rows that it selected, as the driver gives them, and how many it changed."""

    rows: list[tuple[Any, ...]]
    changed: int


def fetch(*statements: Statement, **values: object) -> list[tuple[Any, ...]]:
    """Runs the statements in one transaction, and returns the last one's rows."""
    return _run(statements, values).rows


def write(*statements: Statement, **values: object) -> int:
    """Runs the statements in one transaction, and returns how many rows the last one changed."""
    return _run(statements, values).changed


def _run(statements: Sequence[Statement], values: Mapping[str, Any]) -> StatementResult:
    connection = connections["default"]
    if connection.vendor == "postgresql":
        return _run_prepared(connection, statements, values)
    with connection.cursor() as cursor:
        if len(statements) == 1:  # SQLite keeps its plans without being asked.
            cursor.execute(statements[0].sql, values)
        else:
            with transaction.atomic(savepoint=False):
                for statement in statements:
                    cursor.execute(statement.sql, values)
        return StatementResult(cursor.fetchall(), cursor.rowcount)


def _run_prepared(
    connection: BaseDatabaseWrapper, statements: Sequence[Statement], values: Mapping[str, Any]
) -> StatementResult:
    connection.ensure_connection()
    prepared = _prepared.setdefault(connection.connection, set())
    # The driver's own cursor, because Django's wrappers around it add about a twentieth to a step.
    with connection.wrap_database_errors, connection.connection.cursor() as cursor:
        for statement in statements:
            if statement not in prepared:
                cursor.execute(statement.preparation)
                prepared.add(statement)
        # Statements sent together run as one transaction, in one round trip.
        cursor.execute(";".join([statement.call for statement in statements]), values)
        return StatementResult(cursor.fetchall() if cursor.description else [], cursor.rowcount)


class SelectedColumns(Generic[ModelT]):
    """Some of a model's columns. In the instances made from them, any other field loads when first used."""

    def __init__(self, model: type[ModelT], alias: str, names: str) -> None:
        self.model = model
        self.fields = [field for field in model._meta.concrete_fields if field.name in names.split()]
        self.names = [field.attname for field in self.fields]
        self.sql = ", ".join(f'{alias}."{field.column}"' for field in self.fields)

    def take(self, values: Iterable[Any]) -> ModelT:
        """Makes an instance from the first values of a row. Given an iterator, it leaves the rest unread."""
        converted = [
            msgspec.json.decode(value) if isinstance(field, models.JSONField) else value
            for field, value in zip(self.fields, values, strict=False)
        ]
        return self.model.from_db("default", self.names, converted)


def json_text(value: object) -> str:
    return msgspec.json.encode(value).decode()
