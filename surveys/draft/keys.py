"""Valid, unused keys for new rows of a draft."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

from surveys.models.fields import LONGEST_KEY
from workspace.names import numbered_names


def as_key(name: str, start: str = "c") -> str:
    """The nearest valid key to any name. `start` leads one that would not begin with a letter."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    key = re.sub(r"\W+", "_", plain).strip("_")
    return (key if key[:1].isalpha() else start + key)[:LONGEST_KEY]


def free_name(name: str, taken: Iterable[str], separator: str = "_") -> str:
    used = {each.lower() for each in taken}
    return next(each for each in numbered_names(name, separator) if each.lower() not in used)


def numbered_keys(stem: str, taken: Iterable[str]) -> Iterator[str]:
    used = {each.lower() for each in taken}
    return (key for number in count(1) if (key := f"{stem}{number}").lower() not in used)
