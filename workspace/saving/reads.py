"""Telling, in a few milliseconds, whether slow work would come out the same if it were done again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from django.db import connection, connections


class Reads:
    """The queries of some work, with the rows that each returned."""

    def __init__(self) -> None:
        self._seen: list[tuple[str, Sequence[str], list[tuple[object, ...]]]] = []
        self._is_noting = False

    @contextmanager
    def noted(self) -> Iterator[None]:
        with ExitStack() as wrappers:
            for each in connections.all():
                wrappers.enter_context(each.execute_wrapper(self._note))
            yield

    def still_hold(self) -> bool:
        return all(_rows(sql, values) == rows for sql, values, rows in self._seen)

    def _note(
        self, execute: Callable[..., object], sql: str, values: Sequence[str], many: bool, context: object
    ) -> object:
        # Before the work's own query, so that a change between the two is noticed as well.
        if sql.lstrip("( \n").startswith(("SELECT", "WITH")) and not self._is_noting:
            self._is_noting = True
            try:
                self._seen.append((sql, values, _rows(sql, values)))
            finally:
                self._is_noting = False
        return execute(sql, values, many, context)


def _rows(sql: str, values: Sequence[str]) -> list[tuple[object, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()
