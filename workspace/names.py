from collections.abc import Iterator
from itertools import count


def numbered_names(name: str, separator: str) -> Iterator[str]:
    """The name itself, then those to try while it is taken."""
    return (f"{name}{separator}{copy}" if copy > 1 else name for copy in count(1))
