"""What one row of a file stands for."""

from collections.abc import Container, Iterable, Mapping, Set

from analysis.tables import Setting, fold
from surveys.importing.fields import TRIAL_DETAILS
from surveys.importing.files.sheet import Sheet, holds_json
from surveys.importing.files.unfolding import unfold
from workspace.matching import Matching, TableField

LAYOUT = Setting(
    "layout",
    "Layout",
    {
        "person": "a row for each participant",
        "trial": "a row for each trial",
        "answer": "a row for each answer",
        "json": "answers as JSON in a cell",
    },
)
QUESTION_COLUMN = Setting("question_column", "Column that names the question")
ANSWER_COLUMN = Setting("answer_column", "Column of the answers")
NO_COLUMN = "none"
PAIR = (
    TableField("question", synonyms=("question_key", "question_id", "question_name", "variable")),
    TableField("answer", synonyms=("response", "value", "answers", "responses")),
)


def lay_out(sheet: Sheet, chosen: Mapping[str, str], names: Set[str], short_names: Set[str]) -> None:
    """Settle the layout, and unfold answers that are given by name.

    `names` are the study's names for its answers, and `short_names` are those in a row of one trial.
    """
    found = _telling_columns(sheet, chosen, names | short_names)
    named = {fold(name) for name in (*sheet.table.columns, *chosen)}
    is_of_trials = "item" in chosen or not named.isdisjoint(map(fold, short_names - names))
    sheet.layout = sheet.table.settle(LAYOUT, _likely_layout(sheet, found, is_of_trials)).value
    if sheet.layout in ("person", "trial"):
        return
    columns = {column: column for column in sheet.table.columns}
    question = found.get("question", "")
    if sheet.layout == "answer":
        question = sheet.table.settle(QUESTION_COLUMN, question, options=columns).value
    elif sheet.tool.default_names:
        options = {NO_COLUMN: NO_COLUMN} | columns
        question = sheet.table.settle(QUESTION_COLUMN, question or NO_COLUMN, options=options).value
        question = question if question in columns else ""
    unfold(sheet, question, sheet.table.settle(ANSWER_COLUMN, found.get("answer", ""), options=columns).value)


def _telling_columns(sheet: Sheet, chosen: Mapping[str, str], answers: Container[str]) -> dict[str, str]:
    fields = [
        f for f in (TRIAL_DETAILS["participant"], TRIAL_DETAILS["item"], *PAIR) if f.name not in answers
    ]
    taken = {fold(column) for column in chosen.values()}
    others = {column for column in sheet.table.columns if column in answers or fold(column) in taken}
    matching = Matching(sheet.table, fields, others)
    matching.choose({field.name: [chosen[field.name]] for field in fields if chosen.get(field.name)})
    for field in fields:
        matching.offer(field.name, list(filter(None, [sheet.column_for(field.name)])))
    matching.match_names()
    return {name: columns[0] for name, columns in matching.columns.items()}


def _likely_layout(sheet: Sheet, found: Mapping[str, str], is_of_trials: bool) -> str:
    if "answer" in found and any(map(holds_json, sheet.cells(found["answer"]))):
        return "json"
    people = sheet.cells(found["participant"]) if "participant" in found else []
    repeats = len(set(people)) < len(people)
    if {"question", "answer"} <= found.keys() and (repeats or sheet.column_for("question")):
        return "answer"
    if _any_filled(sheet, sheet.headed(sheet.tool.repeats_under)):
        return "trial"
    if "item" in found and (repeats or is_of_trials) and _any_filled(sheet, [found["item"]]):
        return "trial"
    # A few repeats are more likely a mistake, which is then refused.
    mostly_repeats = len(people) > 3 and 2 * len(set(people)) <= len(people) and all(people)
    return "trial" if mostly_repeats and not sheet.table.find("id") else "person"


def _any_filled(sheet: Sheet, columns: Iterable[str]) -> bool:
    return any(cell.strip() for column in columns for cell in sheet.cells(column))
