"""Numbers as people type them."""

import math
import re
import unicodedata

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
NUMBER = re.compile(r"[+-]?(?:\d++[.,]?\d*+|[.,]\d++)(?:[eE][+-]?\d++)?")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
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
    return "," in text and bool(NUMBER.fullmatch(plain := _plain(text))) and not GROUPED.fullmatch(plain)


def parse_number(text: str, *, decimal_comma: bool = False) -> float:
    """`decimal_comma` says that neighbouring values use one, which settles 1,234 and unsettles 1.234."""
    plain = _plain(text)
    if (groups := THOUSANDS.fullmatch(plain)) and not GROUPED.fullmatch(plain):
        plain = plain.replace(groups[1], "")
    if not NUMBER.fullmatch(plain) or math.isinf(value := float(plain.replace(",", "."))):
        raise ValueError(f"“{text[:40]}” is not a number")
    if ("." if decimal_comma else ",") in plain and GROUPED.fullmatch(plain):
        whole = re.sub("[.,]", "", plain)
        raise ValueError(f"“{plain}” could mean {value:g} or {whole}; write {value:.4f} or {whole}")
    return value
