from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any


def batches(items: Iterable[Any], size: int = 500) -> Iterator[list[Any]]:
    """The default size suits one SQL statement."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
