"""Counts and lists in English sentences."""

from collections.abc import Sequence


def counted(number: float, noun: str) -> str:
    """Return, for example, “1 item” or “1,200 items”."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], last: str = "and") -> str:
    """Return, for example, “a, b and c”."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def first_few(names: Sequence[object], most: int = 8) -> str:
    """Return, for example, “a, b and 12 more”."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more
