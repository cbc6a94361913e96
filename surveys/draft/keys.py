"""Valid, unused keys for new rows of a draft."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

from surveys.models.fields import LONGEST_KEY
from workspace.names import numbered_names


def as_key(name: str, start: str = "c") -> str:
    """Return the nearest valid key to a name. `start` leads one that would not begin with a letter."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    key = re.sub(r"\W+", "_", plain).strip("_")
    return (key if key[:1].isalpha() else start + key)[:LONGEST_KEY]


def free_name(name: str, taken: Iterable[str], separator: str = "_") -> str:
    """Return the name, with a number after it if it is taken in any case of letters."""
    used = {each.lower() for each in taken}
    return next(each for each in numbered_names(name, separator) if each.lower() not in used)


def numbered_keys(stem: str, taken: Iterable[str]) -> Iterator[str]:
    """Return the endless series q1, q2 and so on for the stem “q”, without the keys that are taken."""
    used = {each.lower() for each in taken}
    keys = (f"{stem}{number}" for number in count(1))
    return (key for key in keys if key.lower() not in used)
