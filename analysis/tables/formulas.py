"""Text that a spreadsheet would run as a formula is written after an apostrophe, and read without it."""

import re

SIGNS = r"=+\-@＝＋－＠"
# Text that already looks guarded is guarded again, so that reading can always take one apostrophe off.
_runs = re.compile(rf"(?![+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?\Z)'*(?:[\t\r]|\s*[{SIGNS}])").match
may_be_guarded = re.compile(rf"'(?:[\t\r]|\s*+[{SIGNS}])").search


def guard(text: str) -> str:
    if text[:1].isalnum():  # It cannot start a formula, and this is quicker to find out.
        return text
    return "'" + text if _runs(text) else text


def unguard(text: str) -> str:
    return text[1:] if text[:1] == "'" and _runs(text, 1) else text
