"""Numbers as people type them."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable

from analysis.tables.guesses import Setting

DECIMAL_MARK = Setting("decimal_mark", "Decimal mark", {"point": "a point", "comma": "a comma"})
MARKS = {".": "point", ",": "comma"}
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
NUMBER = re.compile(r"[+-]?(?:\d++[.,]?\d*+|[.,]\d++)(?:[eE][+-]?\d++)?")
# One mark before three digits, as in 1,234, may be a decimal mark or a thousands separator.
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Thousands separators that can be nothing else: 1,234,567 and 1.500,5 and 1 500.
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*+(?:(?!\1)[.,]\d+)?")
MINUS_SIGNS = str.maketrans("−–‐‑", "----")


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def _plain(text: str) -> str:
    text = text.strip()
    # NFKC would also turn 10² into 102.
    if text.isascii() or any(unicodedata.category(character) == "No" for character in text):
        return text
    return unicodedata.normalize("NFKC", text).translate(MINUS_SIGNS)


def is_ambiguous(text: str) -> bool:
    return bool(AMBIGUOUS.fullmatch(_plain(text)))


def decimal_mark_of(text: str) -> str:
    """Return the decimal mark that a number's writer must use, as 0,5 and 1.000.000 show the comma."""
    plain = _plain(text)
    if AMBIGUOUS.fullmatch(plain):
        return ""
    if thousands := THOUSANDS.fullmatch(plain):
        if thousands[1] in MARKS:
            return "point" if thousands[1] == "," else "comma"
    elif not NUMBER.fullmatch(plain):
        return ""
    return next((name for mark, name in MARKS.items() if mark in plain), "")


def likely_decimal_mark(shown: Collection[str], ambiguous: Iterable[str]) -> str:
    """Return the mark that a column's other numbers show, or nothing if the user must say."""
    if len(shown) == 1:
        return next(iter(shown))
    # With no sign of a comma anywhere, 1.234 is what programs write.
    return "" if shown or any("," in _plain(text) for text in ambiguous) else "point"


def parse_number(text: str, decimal_mark: str = "") -> float:
    """Raise ValueError unless the text is one finite number.

    `decimal_mark`, “point” or “comma”, settles 1,234 and 1.234. Without it, only the second is accepted.
    """
    plain = _plain(text)
    if thousands := THOUSANDS.fullmatch(plain):
        separator = thousands[1]
        ambiguous = AMBIGUOUS.fullmatch(plain)
        if ambiguous and separator == "," and not decimal_mark:
            decimal, whole = float(plain.replace(",", ".")), plain.replace(",", "")
            raise ValueError(f"“{plain}” could mean {decimal:g} or {whole}; write {decimal:.4f} or {whole}")
        if not ambiguous or MARKS[separator] != (decimal_mark or "point"):
            plain = plain.replace(separator, "")
    value = float(plain.replace(",", ".")) if NUMBER.fullmatch(plain) else math.nan
    if not math.isfinite(value):
        raise ValueError(f"“{text[:40]}” is not a number")
    return value
