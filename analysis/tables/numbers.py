"""Numbers as people type them."""

import math
import re
import unicodedata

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


def shows_decimal_comma(text: str) -> bool:
    """Whether this is a number whose comma can only be a decimal mark."""
    if "," not in text:
        return False
    plain = _plain(text)
    return bool(NUMBER.fullmatch(plain)) and not AMBIGUOUS.fullmatch(plain)


def parse_number(text: str, *, decimal_comma: bool = False) -> float:
    """Raise ValueError unless the text is one finite number.

    `decimal_comma` says that neighbouring values use one. Then 1,234 is accepted and 1.234 is ambiguous.
    """
    plain = _plain(text)
    thousands = THOUSANDS.fullmatch(plain)
    if thousands and not AMBIGUOUS.fullmatch(plain):
        plain = plain.replace(thousands[1], "")
    value = float(plain.replace(",", ".")) if NUMBER.fullmatch(plain) else math.nan
    if not math.isfinite(value):
        raise ValueError(f"“{text[:40]}” is not a number")
    other_mark = "." if decimal_comma else ","
    if other_mark in plain and AMBIGUOUS.fullmatch(plain):
        whole = re.sub("[.,]", "", plain)
        raise ValueError(f"“{plain}” could mean {value:g} or {whole}; write {value:.4f} or {whole}")
    return value
