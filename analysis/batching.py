from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: int = 500) -> Iterator[list[Item]]:
    """Yield the items in lists of up to `size`. The default suits one SQL statement."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
