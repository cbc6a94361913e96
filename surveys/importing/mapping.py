"""Which of a file's columns fills which of the study's fields."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from analysis.errors import InputError
from analysis.spec.design import Design, Question
from analysis.tables import fold
from surveys.importing.sheet import Sheet
from workspace.matching import Matching, TableField, near_miss

# The fields that describe a participant. Their columns may hold answers too.
DETAILS = {
    detail.name: detail._replace(shares=True)
    for detail in (
        TableField("participant", synonyms=("participant_id", "ResponseId", "response_id", "id")),
        TableField("group", synonyms=("condition",)),
        TableField("status", label="Finished or not", synonyms=("Finished",)),
        TableField("version"),
        TableField("origin"),
        TableField("seconds", label="Seconds taken", synonyms=("Duration (in seconds)",)),
        TableField(
            "recruiter_id", "Kept out of exports.", "Recruiter ID", synonyms=("PROLIFIC_PID", "participantId")
        ),
    )
}


@dataclass
class ImportChoices:
    """What the researcher says about a file, beyond what its header does."""

    # By field. A * in both stands for the same text, and an empty column means that none fills the field.
    columns: dict[str, str] = field(default_factory=dict)
    # The group that each of the file's values means.
    groups: dict[str, str] = field(default_factory=dict)
    # Everyone's group, for a file that has no such column.
    group: str = ""
    # "codes" or "labels", for cells that could be either.
    values: str = ""
    ignore_others: bool = False


def answer_fields(designs: Iterable[Design]) -> dict[str, Question]:
    """Return the question behind each name that a file's answers may have.

    Where each option has a column, a file may instead have one, under the question's name, that lists them.
    """
    fields: dict[str, Question] = {}
    for question in (q for design in designs for page in design.pages for q in page.questions):
        fields.setdefault(question.name, question)
        for column in question.columns:
            fields.setdefault(column.name, question)
    return fields


def match_responses(sheet: Sheet, answers: dict[str, Question], chosen: dict[str, str]) -> Matching:
    """Give each field its column: as chosen, else by name, else by Qualtrics' question text."""
    fields = {name: TableField(name) for name in answers} | DETAILS
    # Qualtrics' own Status and Progress are not the study's fields of those names.
    synonyms = {fold(synonym) for detail in DETAILS.values() for synonym in detail.synonyms}
    set_aside = {column for column in sheet.bookkeeping if fold(column) not in synonyms}
    matching = Matching(sheet.table, fields.values(), set_aside)
    matching.choose({name: [column] if column else [] for name, column in chosen.items()})
    matching.match_names()
    matching.refuse_twins(sheet.repeated)
    _match_wordings(matching, sheet, answers)
    matched = single_columns(matching)
    for name, question in answers.items():
        if name != question.name and {name, question.name} <= matched.keys():
            raise InputError(
                f"{sheet.table.name} gives “{question.name}” both as a list and option by option. Remove one."
            )
    return matching


def single_columns(matching: Matching) -> dict[str, str]:
    """Return the column of each field that has one."""
    return {name: columns[0] for name, columns in matching.columns.items() if columns}


def _match_wordings(matching: Matching, sheet: Sheet, answers: dict[str, Question]) -> None:
    """Match questions to columns by their text, where no other question or column has the same."""
    captions = {column: fold(text) for column, text in sheet.captions.items()}
    wordings = {name: fold(question.text) for name, question in answers.items() if name == question.name}
    in_file, in_study = Counter(captions.values()), Counter(wordings.values())
    taken = set(single_columns(matching).values())
    columns = {text: column for column, text in captions.items() if column not in taken}
    for name, text in wordings.items():
        if text in columns and in_file[text] == in_study[text] == 1:
            matching.offer(name, [columns[text]])


def unfilled_fields(answers: dict[str, Question], matched: dict[str, str]) -> list[str]:
    """Return the answers that people give and the file has no column for."""

    def is_filled(name: str, question: Question) -> bool:
        by_option = question.per_option and any(c.name in matched for c in question.columns)
        if name in matched:
            return True
        # Of the list and the options' own columns, only the layout that the file uses can be lacking.
        return by_option if name == question.name else not by_option

    # Nobody answers these: they record a cue, or follow from other answers.
    asked = {name: q for name, q in answers.items() if q.source != "cue" and not q.lookup}
    return [name for name, question in asked.items() if not is_filled(name, question)]


def unused_columns(sheet: Sheet, matching: Matching) -> list[str]:
    """Return the columns that hold something, and that no field takes."""
    spare = set(matching.unused()) - sheet.bookkeeping
    return [
        column
        for index, column in enumerate(sheet.table.columns)
        if column in spare and any(row[index].strip() for row in sheet.table.rows)
    ]


def refuse_possible_misspellings(
    sheet: Sheet, unused: list[str], lacking: list[str], details: list[str]
) -> None:
    """Refuse unused columns while any answer lacks a column, and those named almost like a detail."""
    problems = []
    for column in unused:
        hint = near_miss(column, lacking) or near_miss(column, details, cutoff=0.8)
        if hint or lacking:
            problems.append(f"“{column}” matches nothing in the study.{hint}")
    if problems:
        named = ", ".join(lacking[:10]) + (", ..." if len(lacking) > 10 else "")
        raise InputError.listing(
            f"Nothing was imported, because these columns of {sheet.table.name} would be lost. Rename them, "
            "map them (--map FIELD=COLUMN), or choose to leave them out (--ignore-others)."
            + (f" The file has no column for: {named}." if lacking else ""),
            problems,
        )
