"""A comparison's filters, such as "age>=30", and how they follow renamed parts and recoded options."""

import re
from collections.abc import Callable, Iterable, Mapping

FILTER = re.compile(r"([^<>=]+)(<=|>=|=)(.*)")
# The sort of thing that the value names, after these. A stage is one of the comparison's several scores.
SORT_OF_VALUE = {"group": "group", "condition": "condition", "stage": "value"}
Bounds = tuple[float | None, float | None]


def split_filter(entry: str) -> tuple[str, str, str] | None:
    """Split an entry into its name, sign and value."""
    found = FILTER.fullmatch(entry)
    return (found[1].strip(), found[2], found[3].strip()) if found else None


def names_in_filters(entries: Iterable[str], sort: str) -> list[str]:
    """Return the groups, the conditions or the values (scores and questions) that the entries name."""
    names = []
    for name, _, value in filter(None, map(split_filter, entries)):
        if SORT_OF_VALUE.get(name, "value") == sort:
            names.append(value if name in SORT_OF_VALUE else name)
    return names


def renamed_filter(entry: str, new_names: Mapping[str, str], sort: str) -> str:
    if not names_in_filters([entry], sort):
        return entry
    name, sign, value = split_filter(entry) or ("", "", "")
    if name in SORT_OF_VALUE:
        return f"{name}{sign}{new_names[value]}" if value in new_names else entry
    return f"{new_names[name]}{sign}{value}" if name in new_names else entry


def recoded_filter(
    entry: str, new_code: Callable[[str, int], int], new_bounds: Callable[[str, Bounds], Bounds]
) -> str:
    """Return the entry that admits the same options. Both functions take the question's name first."""
    name, sign, value = split_filter(entry) or ("", "", "")
    if not re.fullmatch(r"-?[0-9]{1,9}", value):
        return entry
    code = int(value)
    if sign == "=":
        moved = new_code(name, code)
        return entry if moved == code else f"{name}={moved}"
    bounds = (code, None) if sign == ">=" else (None, code)
    lowest, highest = new_bounds(name, bounds)
    if (lowest, highest) == bounds:
        return entry
    return f"{name}>={lowest}" if lowest is not None else f"{name}<={highest}"
