from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connection, transaction


@contextmanager
def snapshot() -> Iterator[str]:
    """The database alias for a long read that sees one moment and holds up no writer."""
    if connection.in_atomic_block:
        # Another connection would not see what this transaction has written.
        yield DEFAULT_DB_ALIAS
        return
    with transaction.atomic(using="snapshot"):
        yield "snapshot"
