"""Which of a file's columns fills which of the study's fields."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from analysis.errors import InputError
from analysis.spec.design import Design, Question
from analysis.tables import fold
from surveys.importing.sheet import Sheet

# The fields that describe a participant, with other names that files give them.
DETAILS = {
    "participant": ("participant_id", "ResponseId", "response_id", "id"),
    "group": ("condition",),
    "status": ("Finished",),
    "version": (),
    "origin": (),
    "seconds": ("Duration (in seconds)",),
    "recruiter_id": ("PROLIFIC_PID", "participantId"),
}


@dataclass
class Choices:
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


def pairs(entries: Iterable[str], shape: str) -> list[tuple[str, str]]:
    parts = [entry.partition("=") for entry in entries]
    if wrong := [left for left, sign, _ in parts if not (sign and left.strip())]:
        raise InputError(f"“{wrong[0]}” is not of the form {shape}.")
    return [(left.strip(), right.strip()) for left, _, right in parts]


def answer_fields(designs: Iterable[Design]) -> dict[str, Question]:
    """Where each option has a column, a file may instead have one column that lists options."""
    fields: dict[str, Question] = {}
    for question in (q for design in designs for page in design.pages for q in page.questions):
        fields.setdefault(question.name, question)
        for column in question.columns:
            fields.setdefault(column.name, question)
    return fields


def match_columns(sheet: Sheet, answers: dict[str, Question], chosen: dict[str, str]) -> dict[str, str]:
    """The column for each field that has one: as chosen, else by name, else by Qualtrics' question text."""
    matched = _chosen_columns(sheet, [*DETAILS, *answers], chosen)
    aliases = [(name, alias) for name, others in DETAILS.items() for alias in others]
    # Qualtrics' own Status and Progress are not the study's fields of those names.
    reserved = {column for column in sheet.bookkeeping if fold(column) not in {fold(a) for _, a in aliases}}
    unavailable = reserved | set(matched.values())
    by_name: dict[str, list[str]] = {}
    for column in sheet.table.columns:
        if column not in unavailable:
            by_name.setdefault(fold(column), []).append(column)
    for name, spelling in [*((name, name) for name in [*answers, *DETAILS]), *aliases]:
        if name not in matched and (found := by_name.pop(fold(spelling), None)):
            if len(found) > 1 or found[0] in sheet.repeated:
                raise InputError(f"{sheet.table.name} has two columns named “{found[0]}”. Rename one.")
            matched[name] = found[0]
    matched |= _columns_by_wording(sheet, answers, matched)
    matched = {name: column for name, column in matched.items() if column}
    for name, question in answers.items():
        if name != question.name and {name, question.name} <= matched.keys():
            raise InputError(
                f"{sheet.table.name} gives “{question.name}” both as a list and option by option. Remove one."
            )
    return matched


def _chosen_columns(sheet: Sheet, fields: Sequence[str], chosen: dict[str, str]) -> dict[str, str]:
    table, matched = sheet.table, {}
    for name, column in sorted(chosen.items(), key=lambda pair: "*" not in pair[0]):
        pattern = re.compile("(.+)".join(map(re.escape, name.split("*", 1))), re.IGNORECASE)
        if not (found := [match for match in map(pattern.fullmatch, fields) if match]):
            raise InputError(f"The study has no field “{name}”.{suggestion(name, fields)}")
        if "*" not in name:
            table.require(*filter(None, [column]))
            matched[found[0][0]] = column and (table.find(column) or "")
            continue
        filled = {match[0]: other for match in found if (other := table.find(column.replace("*", match[1])))}
        if "*" not in column or not filled:
            raise InputError(f"{table.name} has no columns like “{column}” for “{name}”. Put a * in both.")
        matched |= filled
    used = Counter(column for name, column in matched.items() if column and name not in DETAILS)
    if twice := [column for column, count in used.items() if count > 1]:
        raise InputError(f"The column “{twice[0]}” is chosen for more than one answer.")
    return matched


def _columns_by_wording(sheet: Sheet, answers: dict[str, Question], taken: dict[str, str]) -> dict[str, str]:
    captions = {column: fold(text) for column, text in sheet.captions.items()}
    wordings = {name: fold(q.text) for name, q in answers.items() if name == q.name}
    in_file, in_study = Counter(captions.values()), Counter(wordings.values())
    columns = {text: column for column, text in captions.items() if column not in taken.values()}
    return {
        name: columns[text]
        for name, text in wordings.items()
        if name not in taken and text in columns and in_file[text] == in_study[text] == 1
    }


def unfilled_fields(answers: dict[str, Question], matched: dict[str, str]) -> list[str]:
    def is_filled(name: str, question: Question) -> bool:
        by_option = question.per_option and any(c.name in matched for c in question.columns)
        return name in matched or (by_option if name == question.name else not by_option)

    # Nobody answers these: they record a cue, or follow from other answers.
    asked = {name: q for name, q in answers.items() if q.source != "cue" and not q.lookup}
    return [name for name, question in asked.items() if not is_filled(name, question)]


def unused_columns(sheet: Sheet, matched: dict[str, str]) -> list[str]:
    """Those that hold something, and that no field takes."""
    used = set(matched.values())
    return [
        column
        for index, column in enumerate(sheet.table.columns)
        if column not in used
        and column not in sheet.bookkeeping
        and any(row[index].strip() for row in sheet.table.rows)
    ]


def refuse_possible_misspellings(
    sheet: Sheet, unused: list[str], lacking: list[str], details: list[str]
) -> None:
    """A spare column is harmless once every answer has its own. Until then it may be one of them."""
    problems = [
        f"“{column}” matches nothing in the study.{hint}"
        for column in unused
        if (hint := suggestion(column, lacking) or suggestion(column, details, cutoff=0.8)) or lacking
    ]
    if problems:
        named = ", ".join(lacking[:10]) + (", ..." if len(lacking) > 10 else "")
        raise InputError.listing(
            f"Nothing was imported, because these columns of {sheet.table.name} would be lost. Rename them, "
            "map them (--map FIELD=COLUMN), or choose to leave them out (--ignore-others)."
            + (f" The file has no column for: {named}." if lacking else ""),
            problems,
        )


def suggestion(name: str, known: Sequence[str], cutoff: float = 0.7) -> str:
    close = get_close_matches(name.lower()[:100], known, 1, cutoff)
    return f" Is it “{close[0]}”?" if close else ""
