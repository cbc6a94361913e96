from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

LOCK_NUMBER = int.from_bytes(b"editing")


@contextmanager
def one_save_at_a_time() -> Iterator[None]:
    """A transaction during which no other researcher saves. Keep slow work out of it.

    SQLite has one writer anyway. On PostgreSQL the lock is on no row, so no participant waits for it.
    """
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK_NUMBER])
        yield
