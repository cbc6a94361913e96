"""Answers that a row gives by name: in a cell beside the question's, or as a JSON object."""

import json
from collections.abc import Iterator
from functools import cache

from analysis.errors import InputError
from analysis.tables.formats.records import UNSTORABLE
from surveys.importing.files.sheet import Pairs, Sheet, holds_json
from surveys.importing.tools.record import fits

MOST_QUESTIONS = 20_000
# Numbers stay as they were written.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode


def unfold(sheet: Sheet, question: str, answer: str) -> None:
    """Give the sheet a column for each question that its rows name."""
    table = sheet.table
    blank = [""] * len(table.rows)
    named_by = (question, sheet.column_for("part"), sheet.column_for("wording"))
    questions, parts, wordings = (table.column(column) if column else blank for column in named_by)
    headings = list(zip(questions, parts, wordings, strict=True))
    shared = _shared_names(set(headings))

    @cache
    def column_of(name: str, part: str, wording: str) -> str:
        name = name.strip()
        if name in shared:
            name = f"{name}: {wording}"
        if part and part != "value":
            name, wording = f"{name} [{part}]", f"{wording} [{part}]"
        column = f"{answer}.{name}" if name in table.columns else name
        sheet.names[column], sheet.wordings[column] = name, wording or name
        if len(sheet.names) > MOST_QUESTIONS:
            raise InputError(f"{table.name} names over {MOST_QUESTIONS:,} questions, which is the limit.")
        return column

    @cache
    def column_in_json(name: str, screen: str) -> str:
        is_shared = screen and fits(sheet.tool.default_names, name)
        return column_of(f"{screen}.{name}" if is_shared else name, "", "")

    unfolded: list[Pairs] = []
    for line, heading, cell in zip(table.lines, headings, table.column(answer), strict=True):
        pairs = []
        if sheet.layout == "json" and holds_json(cell):
            given = _from_json(cell, f"{table.place(line)}: the cell in “{answer}”")
            pairs = [(column_in_json(name, heading[0].strip()), text) for name, text in given]
        elif heading[0].strip():
            pairs = [(column_of(*heading), cell)]
        elif sheet.layout == "answer" and cell.strip() and not sheet.tool.logs_every_screen:
            raise InputError(f"{table.place(line)}: there is an answer, but “{question}” is empty.")
        unfolded.append([pair for pair in pairs if pair[1].strip()])
    sheet.unfolded, sheet.unfolded_from = unfolded, answer
    sheet.bookkeeping |= {*filter(None, named_by), answer}


def _shared_names(headings: set[tuple[str, str, str]]) -> set[str]:
    """Return the names that several wordings have, as when a tool's default name was left alone."""
    first: dict[str, str] = {}
    return {name for name, _, wording in headings if wording and first.setdefault(name, wording) != wording}


def _from_json(cell: str, place: str) -> list[tuple[str, str]]:
    try:
        pairs = list(_flattened(_decode(cell)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not valid JSON ({getattr(error, 'msg', 'too deep')}).") from error
    if "\\u" in cell and any(UNSTORABLE.search(name + text) for name, text in pairs):
        raise InputError(f"{place} has a NUL or half a surrogate pair, which no text may hold.")
    return pairs


def _flattened(answers: dict[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A grid's rows become `grid_row`, and a list becomes one cell with an option on each line."""
    for name, value in answers.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}_")
        elif isinstance(value, list):
            yield prefix + name, "\n".join(map(str, value))
        else:
            yield prefix + name, "" if value is None else str(value)
