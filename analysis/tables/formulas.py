"""Text that a spreadsheet would run as a formula is written after an apostrophe, and read without it."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from analysis.tables.guesses import Guessing, Setting
from analysis.tables.header import fold
from analysis.wording import shortened

APOSTROPHES = Setting(
    "apostrophes",
    "An apostrophe before =, +, - or @",
    {"keep": "part of the text", "remove": "added by an export from TrustSurvey"},
)
# Columns that only our own exports have together: wide and participants, trials and answers, and stimuli.
OWN_HEADERS = (
    {"participant", "group", "status", "version", "origin"},
    {"participant", "item", "item_position", "shown_at", "submitted_at", "version"},
    {"passage", "system", "translation", "label", "confirmed", "position"},
)
SIGNS = r"=+\-@＝＋－＠"
# Text that already looks guarded is guarded again, so that reading can always take one apostrophe off.
_runs = re.compile(rf"(?![+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?\Z)'*(?:[\t\r]|\s*[{SIGNS}])").match
may_be_guarded = re.compile(rf"'(?:[\t\r]|\s*+[{SIGNS}])").search
# A spreadsheet may write our numbers again in its own way, as -0,5.
_is_number = re.compile(r"[+-][\d.,\s]+(?:[eE][+-]?\d+)?").fullmatch


def guard(text: str) -> str:
    if text[:1].isalnum():  # It cannot start a formula, and this is quicker to find out.
        return text
    return "'" + text if _runs(text) else text


def unguard(text: str) -> str:
    return text[1:] if text[:1] == "'" and _runs(text, 1) else text


def has_guards(file: Guessing, rows: Iterable[Sequence[str]], *, unguarded_if_ours: bool) -> bool:
    """Whether to unguard these rows, of which the first is the header.

    A spreadsheet keeps both the columns and the apostrophes, so an export is known after someone saves it.
    Our workbooks need no guards. One that was saved as CSV gives itself away by texts that lack theirs.
    """
    rows = iter(rows)
    header = next(rows)
    names = set(map(fold, header))
    guarded, bare, example = 0, 0, ""
    for cell in chain(header, chain.from_iterable(rows)):
        if not cell or cell[0].isalnum() or not _runs(cell):
            continue
        if cell[0] == "'":
            guarded, example = guarded + 1, example or cell
        elif not _is_number(cell):
            bare += 1
    if not guarded:
        return False
    is_ours = any(names >= own for own in OWN_HEADERS)
    likely = is_ours and not unguarded_if_ours and guarded > bare
    guess = file.settle(APOSTROPHES, "remove" if likely else "keep", doubtful=is_ours and bare > 0)
    outcome = (
        f"becomes “{shortened(unguard(example), 40)}”" if guess.value == "remove" else "is kept as it is"
    )
    guess.evidence = f"“{shortened(example, 40)}” {outcome}."
    return guess.value == "remove"
