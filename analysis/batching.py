from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: int = 500) -> Iterator[list[Item]]:
    """Yield the items in lists of up to `size`. The default suits one SQL statement."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def weighed_batches(items: Iterable[Item], weight: Callable[[Item], int], full: int) -> Iterator[list[Item]]:
    """Yield the items in lists, each of which ends as soon as its weights add up to `full`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= full:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
