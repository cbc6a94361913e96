"""Pooling versions whose options were reordered or renumbered, so that a code means one thing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec.structs import replace

from analysis.spec.design import Design, Page, Question, ShownIf, option_column

# A condition and a question's name.
Place = tuple[str, str]
# The new code for each old one.
Moves = dict[int, int]


class Pooled(NamedTuple):
    designs: dict[int, Design]
    wide: pd.DataFrame
    # The questions whose answers were given other codes.
    recoded: list[str]


def pool(designs: Mapping[int, Design], wide: pd.DataFrame, reference: int) -> Pooled:
    """Put every version in the codes of the reference one, with its answer keys and follow-ups to match."""
    standard = dict(_places(designs[reference]))
    aligned, recoded = dict(designs), []
    for number, design in designs.items():
        moves = {}
        for place, question in _places(design):
            if place in standard and (found := _moves(question, standard[place])):
                moves[place] = found
        if not moves:
            continue
        aligned[number] = _recoded_design(design, moves, standard)
        original, wide = wide, wide.copy()
        for group in design.groups:
            rows = (wide["version"] == number) & (wide["group"] == group.key)
            if not rows.any():
                continue
            for page, question in design.questions(group):
                if found := moves.get((page.condition, question.name), {}):
                    wide.loc[rows, [column.name for column in question.columns]] = np.nan
                    for name, values in _recoded_answers(original, rows, question, found):
                        wide.loc[rows, name] = values
                    recoded.append(question.name)
    return Pooled(aligned, wide, list(dict.fromkeys(recoded)))


def differing(designs: Collection[Design]) -> list[str]:
    """Return the questions whose possible answers differ between versions, or whose code for a label does."""
    askings: dict[Place, list[Question]] = defaultdict(list)
    for design in designs:
        for place, question in _places(design):
            askings[place].append(question)
    names = [asked[0].name for asked in askings.values() if _answers_differ(asked) or _labels_moved(asked)]
    return list(dict.fromkeys(names))


def _answers_differ(asked: list[Question]) -> bool:
    """Whether they differ in kind, limits, codes or the kind's own settings."""
    first, *others = [
        (each.kind, each.minimum, each.maximum, {option.code for option in each.options}, each.settings)
        for each in asked
    ]
    return any(other != first for other in others)


def _labels_moved(asked: list[Question]) -> bool:
    """Whether a label has other codes in one of them than in another."""
    first_codes: dict[str, set[int]] = {}
    for question in asked:
        codes_by_label = defaultdict(set)
        for option in question.options:
            codes_by_label[option.label].add(option.code)
        for label, codes in codes_by_label.items():
            if first_codes.setdefault(label, codes) != codes:
                return True
    return False


def _places(design: Design) -> Iterator[tuple[Place, Question]]:
    return (((page.condition, q.name), q) for page in design.pages for q in page.questions)


def _moves(old: Question, new: Question) -> Moves:
    """Return each option's new code, or nothing if none moved or other wording leaves the match in doubt."""
    codes = {option.label: option.code for option in new.options}
    moves = {option.code: codes[option.label] for option in old.options if option.label in codes}
    same = (old.kind, old.text) == (new.kind, new.text) and not old.source
    matched = len(set(moves.values())) == len(old.options) and len(codes) == len(new.options)
    return moves if same and matched and any(before != now for before, now in moves.items()) else {}


def _recoded_answers(
    wide: pd.DataFrame, rows: pd.Series, question: Question, moves: Moves
) -> Iterator[tuple[str, pd.Series]]:
    name = question.name
    if question.per_option:
        for before, now in moves.items():
            yield option_column(name, now), wide.loc[rows, option_column(name, before)]
    else:
        yield name, wide.loc[rows, name].map(moves)


def _recoded_design(design: Design, moves: dict[Place, Moves], standard: dict[Place, Question]) -> Design:
    # A follow-up may depend on a page of another condition, so its group tells which one is meant.
    pages = dict(enumerate(design.pages))
    for group in design.groups:
        asked = [(q, moves.get((page.condition, q.name), {})) for page, q in design.questions(group)]
        moved = [(question, found) for question, found in asked if found]
        for index in group.page_order:
            pages[index] = _recoded_page(design.pages[index], moved, standard)
    return replace(design, pages=list(pages.values()))


def _recoded_page(page: Page, moved: list[tuple[Question, Moves]], standard: dict[Place, Question]) -> Page:
    questions = []
    for question in page.questions:
        for other, moves in moved:
            if other.name == question.name:
                question = _recoded_question(question, moves, standard[page.condition, question.name])
            elif question.shown_if:
                question = replace(question, shown_if=_recoded_condition(question.shown_if, other, moves))
        questions.append(question)
    return replace(page, questions=questions)


def _recoded_question(question: Question, moves: Moves, standard: Question) -> Question:
    options = {option.code: replace(option, code=moves[option.code]) for option in question.options}
    columns = []
    for column in question.columns:
        if column.option:
            option = options[column.option.code]
            columns.append(replace(column, name=option_column(question.name, option.code), option=option))
        else:
            columns.append(replace(column, right_values=[moves[code] for code in column.right_values]))
    in_order = sorted(options.values(), key=lambda option: option.code)
    return replace(question, options=in_order, columns=columns, reverse_coded=standard.reverse_coded)


def _recoded_condition(shown_if: ShownIf, question: Question, moves: Moves) -> ShownIf:
    if shown_if.columns == [question.name]:
        return replace(shown_if, values=[moves[code] for code in shown_if.values])
    names = {option_column(question.name, a): option_column(question.name, b) for a, b in moves.items()}
    return replace(shown_if, columns=[names.get(name, name) for name in shown_if.columns])
