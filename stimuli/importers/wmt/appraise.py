"""Scores and error spans as Appraise exports them for ESA and direct assessment, usually with no header.

Rows are left out as in WMT's own rankings.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analysis.errors import InputError
from analysis.languages import normal_tag
from analysis.tables import Table, fold, is_missing
from stimuli.importers.pending import PendingImport, tidy
from stimuli.importers.settings import SCALE
from stimuli.importers.spans import SpanReader
from stimuli.importers.testsets import Pair
from stimuli.models import CANARY_DOCUMENT

FIRST_COLUMNS = ("rater", "system", "segment", "type", "source_language", "target_language", "score")
LAST_COLUMNS = ("started", "ended", "batch", "item")
TYPES = {"TGT": "", "BAD": "damaged copies", "REF": "references as controls", "CHK": "repeats as controls"}
NUMBER = re.compile(r"-?\d[\d.,]*(?:[eE][+-]?\d+)?")
LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:[-_]\w{2,8})*")
# Until 2022, a document was rated in parts, such as name#11-20.
PART = re.compile(r"#(\d{1,9})-\d+\Z")


def name_columns(cells: Sequence[str]) -> list[str] | None:
    """Return the names of a row's cells if it is Appraise's. Which of them it has depends on the task."""
    cells = [cell.strip() for cell in cells]
    if len(cells) < len(FIRST_COLUMNS) or cells[3].upper() not in TYPES:
        return None
    if not all(map(LANGUAGE.fullmatch, cells[4:6])) or not NUMBER.fullmatch(cells[6]):
        return None
    names = list(FIRST_COLUMNS)
    if len(cells) > 8 and cells[8].lower() in ("true", "false"):
        names += ["document", "whole_document"]
    rest = cells[len(names) :]
    if rest and not NUMBER.fullmatch(rest[0]) and (rest[0].startswith(("[", "{")) or len(rest) % 2):
        if not is_missing(rest[0]) and not rest[0].startswith(("[", "{")):
            return None
        names.append("spans")
        rest = rest[1:]
    if len(rest) > len(LAST_COLUMNS) or not all(NUMBER.fullmatch(cell) for cell in rest if cell):
        return None
    return [*names, *LAST_COLUMNS[: len(rest)]]


def _column_names(table: Table) -> list[str] | None:
    """One odd row does not hide the format."""
    return next(filter(None, map(name_columns, table.rows[:5])), None)


def is_appraise(table: Table) -> bool:
    return _column_names(table) is not None


class Rating(NamedTuple):
    line: int
    rater: str
    system: str
    number: int
    pair: Pair
    score: float
    document: str
    # How many of the document's segments come before the part that was rated.
    offset: int
    spans: str
    ended: float


class Export:
    """One file's ratings of single translations, and how many other rows are left out, and why."""

    def __init__(self, pending: PendingImport, table: Table) -> None:
        names = _column_names(table)
        if not names:
            raise InputError(
                f"{table.name} is not laid out as Appraise's export, whose rows start with the rater, "
                "system, segment number, item type, two languages and the score."
            )
        self.pending, self.name = pending, table.name
        self.table = Table(table.name, names, table.rows, table.lines, table.reading)
        # A first row that is odd, or stands under a title, has been taken for a header.
        if table.columns[3].upper() in TYPES or table.columns[4].lower() == table.rows[0][4].lower():
            self.table.rows = [tuple(table.columns), *table.rows]
            self.table.lines = [table.lines[0] - 1, *table.lines]
        self.left_out: Counter[str] = Counter()
        self.ratings = list(self._ratings())
        pending.check()
        self.spans = SpanReader(table, (each.spans for each in self.ratings)) if "spans" in names else None
        # In its MQM task, Appraise asks for no score and writes 0.
        if self.spans and len(self.ratings) > 20 and not any(rating.score for rating in self.ratings):
            guessed = "none"
        elif "fluency" in fold(f"{table.name} {table.columns[len(FIRST_COLUMNS) - 1]}"):
            guessed = "fluency"
        else:
            guessed = "adequacy"
        self.scale = table.settle(SCALE, guessed).value

    def _ratings(self) -> Iterator[Rating]:
        scores = self.table.numbers("score")
        for (line, cells), score in zip(self.table.records(), scores, strict=True):
            cells = {name: tidy(cell) for name, cell in cells.items()}
            try:
                if reason := _reason_to_leave_out(cells):
                    self.left_out[reason] += 1
                else:
                    yield _rating(line, cells, score)
            except ValueError as error:
                self.pending.refuse((self.name, line), str(error))


def _reason_to_leave_out(cells: dict[str, str]) -> str:
    document, kind = cells.get("document", ""), cells["type"].upper()
    if kind not in TYPES:
        raise ValueError(f"the item type “{cells['type'][:40]}” is not TGT, BAD, REF or CHK")
    if "tutorial" in cells["system"] or "-tutorial" in document:
        return "tutorials"
    if TYPES[kind]:
        return TYPES[kind]
    if "#bad" in document:
        return "documents with damaged copies"
    if "#dup" in document or "#incomplete" in document:
        return "copies that fill up a batch"
    if cells.get("whole_document", "").lower() == "true":
        return "scores of whole documents"
    return "the canary line" if document == CANARY_DOCUMENT else ""


def _rating(line: int, cells: dict[str, str], score: float | None) -> Rating:
    number, document = cells["segment"].removesuffix(".0"), cells.get("document", "")
    if not re.fullmatch("[0-9]{1,9}", number):
        raise ValueError(f"the segment number “{number[:40]}” is not a whole number")
    if score is None or not 0 <= score <= 100:
        raise ValueError(f"the score “{cells['score'][:40]}” is not from 0 to 100")
    if not (cells["rater"] and cells["system"]):
        raise ValueError("the rater or the system is empty")
    part = PART.search(document)
    # Times only put repeats in order. Without them, the later row counts.
    ended = re.match(r"\d+(\.\d+)?", cells.get("ended", "").replace(",", "."))
    return Rating(
        line=line,
        rater=cells["rater"],
        system=cells["system"],
        number=int(number),
        pair=(normal_tag(cells["source_language"]), normal_tag(cells["target_language"])),
        score=score,
        document=PART.sub("", document),
        offset=int(part[1]) - 1 if part else 0,
        spans=cells.get("spans", ""),
        ended=float(ended[0]) if ended else 0,
    )
