"""Whether the quotation marks around a cell are a writer's wrapping or part of the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from analysis.tables.guesses import Setting
from analysis.tables.text import Text
from analysis.wording import shortened

QUOTING = Setting("quoting", "Quotation marks", {"wrap": "wrapping around cells", "text": "part of the text"})
WRAPPED = r'"(?:[^"]++|"")*+"'
WRAPPED_CELL = re.compile(WRAPPED)
WELL_WRAPPED_TSV = re.compile(rf'(?:(?:{WRAPPED}|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')
# An empty text is wrapped to tell it from a missing one.
MUST_BE_WRAPPED = re.compile(r'["\t\r\n]|\A\Z')
# Excel wraps these too in tab-separated text, going by the list separator of its language.
EXCEL_WRAPS = ",;"


class QuotedCell(NamedTuple):
    line: int
    text: str


def settle_quoting(text: Text, separator: str) -> bool:
    """Return whether cells are unwrapped. It is a guess to show only if some cell begins with the mark."""
    first = _first_quoted(text, separator)
    if first is None:
        return False
    wraps, sure = _tsv_wraps(text) if separator == "\t" else (True, True)
    guess = text.file.settle(QUOTING, "wrap" if wraps else "text", doubtful=not sure)
    stored = first.text
    if guess.value == "wrap" and WRAPPED_CELL.fullmatch(stored):
        stored = stored[1:-1].replace('""', '"')
    outcome = "is kept as it is" if stored == first.text else f"becomes {shortened(stored, 40) or 'empty'}"
    guess.evidence = f"On line {first.line}, {shortened(first.text, 40)} {outcome}"
    guess.evidence += "" if guess.evidence.endswith((".", "?", "!", "…")) else "."
    return guess.value == "wrap"


def _first_quoted(text: Text, separator: str) -> QuotedCell | None:
    ends = re.escape(separator) + r"\r\n"
    # A file that pads its separators has a space before the mark.
    starts = ends if separator == "\t" else f"{ends} "
    cell = re.compile(rf'"(?<![^{starts}]")(?:(?:[^"]++|"")*+"(?![^{ends}])|[^{ends}]*)')
    lines = 1
    for piece in text.pieces():
        if found := cell.search(piece):
            return QuotedCell(lines + piece.count("\n", 0, found.start()), found[0])
        lines += piece.count("\n")
    return None


def _tsv_wraps(text: Text) -> tuple[bool, bool]:
    """Return whether a tab-separated text wraps cells, and whether that is sure.

    In much MT data, quotation marks are just text. So the file must be what a program that wraps would write.
    """
    was_needed, excel_marks = False, set(EXCEL_WRAPS)
    for rows in _runs_of_whole_cells(text):
        if not WELL_WRAPPED_TSV.fullmatch(rows):
            return False, True
        if not was_needed:
            wrapped, bare = [cell[1:-1] for cell in WRAPPED_CELL.findall(rows)], WRAPPED_CELL.sub("", rows)
            was_needed = any(map(MUST_BE_WRAPPED.search, wrapped))
            excel_marks = {
                mark for mark in excel_marks if mark not in bare and all(mark in cell for cell in wrapped)
            }
    top = text.stream().readline()
    if '"' in top and not any(map(str.isalpha, WRAPPED_CELL.sub("", top))):
        return True, True  # R and LibreOffice wrap every text, and so the names too.
    if _has_quotations_across_rows(text):
        return False, False
    if was_needed:
        return True, True
    return bool(excel_marks) and top.endswith(("\r\n", "\r")), False


def _runs_of_whole_cells(text: Text) -> Iterator[str]:
    pieces, inside_a_cell = [], False
    for piece in text.pieces():
        pieces.append(piece)
        inside_a_cell ^= piece.count('"') % 2 == 1
        if not inside_a_cell:
            yield "".join(pieces)
            pieces.clear()
    yield "".join(pieces)


def _has_quotations_across_rows(text: Text) -> bool:
    """Whether a mark stays open at a line's end, although every line is a whole row."""
    tabs = {line.count("\t") for line in text.stream() if line.strip()}
    return len(tabs) == 1 and 0 not in tabs and any(line.count('"') % 2 for line in text.stream())
