"""Numbers as a language writes them. The marks are CLDR's, through Babel."""

import functools
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_minus_sign_symbol

from analysis.languages import language_of, normal_tag

# What keyboards and input methods give for each mark. A space stands for every mark that only ever groups.
SAME_MARKS = {"-": "−‐‑–－ー", "+": "＋", ".": "．。", ",": "，", " ": "\u00a0\u2009\u202f\u3000'’٬"}
PLAIN_MARKS = {ord(variant): plain for plain, variants in SAME_MARKS.items() for variant in variants}
ARABIC_DECIMAL_MARK = "٫"
OTHER_MARK = {".": ",", ",": "."}


class Reading(NamedTuple):
    number: Decimal
    # What someone who uses the other decimal mark would mean by it: 1.5 for an English “1,500”.
    rival: Decimal | None = None


class Numerals(NamedTuple):
    decimal_mark: str
    # In right-to-left languages it carries a mark that keeps it beside the digits.
    minus_sign: str
    # The digits in each group before the last three: two in India's 12,34,567.
    group_size: int

    def write(self, number: float | Decimal, places: int | None = None) -> str:
        """Return the number as it can be typed: with no grouping, and with the places that it needs."""
        exact = Decimal(str(number)).normalize()
        digits = f"{exact:zf}" if places is None else f"{number:z.{places}f}"
        return digits.replace(".", self.decimal_mark).replace("-", self.minus_sign)

    def read(self, typed: str) -> Reading | None:
        """Return what was typed as a number, or None if it is not one number."""
        text = _plain(typed).replace(ARABIC_DECIMAL_MARK, self.decimal_mark)
        other_mark = OTHER_MARK[self.decimal_mark]
        own, other = self._read_with(self.decimal_mark, text), self._read_with(other_mark, text)
        if own is None:
            # Everyone knows the decimal point, whereas an English “2,5” may be two answers.
            return Reading(other) if other is not None and "," not in text else None
        # “3.142” is a decimal, which has no other spelling. In “3.000” the zeros suggest thousands.
        is_doubtful = other != own and (other_mark in text or text.endswith("0"))
        return Reading(own, other if is_doubtful else None)

    def _read_with(self, decimal_mark: str, text: str) -> Decimal | None:
        sign, unsigned = (text[0], text[1:].lstrip()) if text.startswith(("+", "-")) else ("", text)
        whole, _, fraction = unsigned.partition(decimal_mark)
        first, *groups = re.split(f"[ {OTHER_MARK[decimal_mark]}]", whole)
        whole_digits = first + "".join(groups)
        if not re.fullmatch("[0-9]+", whole_digits + fraction):
            return None
        if groups and not self._are_thousands(first, groups):
            return None
        return Decimal(f"{sign}{whole_digits}.{fraction}")

    def _are_thousands(self, first: str, groups: list[str]) -> bool:
        *middle, last = groups
        if not re.fullmatch("[1-9][0-9]{0,2}", first) or len(last) != 3:
            return False
        return any(all(len(group) == size for group in middle) for size in (3, self.group_size))


def _plain(typed: str) -> str:
    """Return the text with ASCII digits and marks, and without the invisible marks of direction."""
    visible = (character for character in typed if unicodedata.category(character) != "Cf")
    digits = "".join(str(unicodedata.decimal(character, character)) for character in visible)
    return digits.translate(PLAIN_MARKS).strip()


@functools.lru_cache(maxsize=256)
def numerals_of(language: str) -> Numerals:
    locale = _locale(language)
    group_size = locale.decimal_formats[None].grouping[1]
    return Numerals(get_decimal_symbol(locale), get_minus_sign_symbol(locale), group_size)


def _locale(language: str) -> Locale:
    for tag in (normal_tag(language), language_of(language)):
        try:
            return Locale.parse(tag, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
    return Locale("root")
