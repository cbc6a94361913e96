"""The ideal typist of Torregrosa, Pérez-Ortiz and Forcada (2017): no slips, and no suggestion overlooked."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from stimuli.suggestions.table import SuggestionLookup, SuggestionTable
from stimuli.suggestions.words import WORD

# From the text so far, and whether a suggestion was just accepted, to the pieces of each suggestion.
Suggest = Callable[[str, bool], list[list[str]]]
PIECE = re.compile(rf"\s*(?:{WORD.pattern})")


class TypingEffort(NamedTuple):
    characters: int = 0
    keystrokes: int = 0
    words_shown: int = 0
    # The keystrokes before which something was suggested.
    offers: int = 0

    @property
    def ksr(self) -> float:
        return self.keystrokes / self.characters


def total(efforts: Iterable[TypingEffort]) -> TypingEffort:
    return TypingEffort(*map(sum, zip(*efforts, strict=True)))


class Keystroke(NamedTuple):
    shown: list[list[str]]
    text: str
    # The suggestion that it accepts, from 1, or 0 for a typed character.
    rank: int


def keystrokes(text: str, suggest: Suggest) -> Iterator[Keystroke]:
    """The keystrokes that type the text: one for a character, or for a suggestion or its first words."""
    done = rank = 0
    while done < len(text):
        shown = suggest(text[:done], rank > 0)
        added, rank = _longest_fit(shown, text, done)
        yield Keystroke(shown, added, rank)
        done += len(added)


def _longest_fit(shown: list[list[str]], text: str, done: int) -> tuple[str, int]:
    """Return the longest start of a suggestion that continues the text, and that suggestion's rank.

    If none fits, return the text's next character and 0.
    """
    longest, its_rank = text[done], 0
    for rank, pieces in enumerate(shown, 1):
        for start in accumulate(pieces):
            if text.startswith(start, done) and (not its_rank or len(start) > len(longest)):
                longest, its_rank = start, rank
    return longest, its_rank


def type_out(text: str, suggest: Suggest) -> TypingEffort:
    """Return the effort that it takes to type the text with these suggestions."""
    shown = [keystroke.shown for keystroke in keystrokes(text, suggest)]
    words = sum(len("".join(pieces).split()) for suggestions in shown for pieces in suggestions)
    return TypingEffort(len(text), len(shown), words, sum(map(bool, shown)))


def black_box(table: SuggestionTable, most: int) -> Suggest:
    """Return a function that offers up to `most` suggestions from the table."""
    lookup = SuggestionLookup(table)
    return lambda typed, accepted: lookup.suggest(typed, most, accepted)


def after_first_letter(suggest: Suggest) -> Suggest:
    """Return `suggest`, limited to finishing a word that has been begun. Participants get more."""

    def fewer(typed: str, accepted: bool) -> list[list[str]]:
        shown = suggest(typed, accepted) if typed[-1:].isalnum() and not accepted else []
        return [pieces for pieces in shown if not pieces[0][0].isspace()]

    return fewer


def glass_box(complete: Callable[[str], str]) -> Suggest:
    """Return a function that offers one completion, which stands while the typing follows it."""
    whole = ""

    def suggest(typed: str, accepted: bool) -> list[list[str]]:
        nonlocal whole
        if not (whole and whole.startswith(typed)):
            whole = typed + complete(typed)
        pieces = PIECE.findall(whole[len(typed) :])
        return [pieces] if pieces else []

    return suggest
