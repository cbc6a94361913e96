"""From a row of the file to one participant's record."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from analysis.spec.design import Design
from analysis.tables import fold, is_missing, parse_number
from analysis.wording import first_few
from surveys.importing.answers import AnswerReader, Readers
from surveys.importing.mapping import DETAILS, ImportChoices, answer_fields
from surveys.importing.sheet import Sheet
from surveys.models import Participant, Version
from surveys.questions import cells
from surveys.records.storing import Record

Detail = TypeVar("Detail")
# Each version under the newest names, as an export has them.
Editions = list[tuple[Version, Design]]

LONGEST_CODE, LONGEST_RECRUITER_ID = 100, 200
STATUSES = {status: status for status in Participant.Status.values} | {
    **dict.fromkeys(("completed", "finished"), "complete"),
    **dict.fromkeys(("partial", "unfinished", "in_progress"), "incomplete"),
}
ORIGINS = {"": "imported", "live": "imported", "imported": "imported", "simulated": "simulated"}


class RowReader:
    def __init__(
        self, sheet: Sheet, editions: Editions, matched: dict[str, str], choices: ImportChoices
    ) -> None:
        self.sheet, self.choices = sheet, choices
        self.versions = {version.number: version for version, _ in editions}
        self.designs = {version.number: design for version, design in editions}
        self.fields = list(answer_fields(self.designs.values()))
        # Our own export holds codes, whatever the labels look like.
        values = choices.values or ("codes" if {"version", "origin"} <= matched.keys() else "")
        self.readers = Readers(sheet.table, matched, values)
        self.details = {
            name: index
            for name, index in self.readers.indexes.items()
            if name in DETAILS and name not in self.fields
        }
        self.group_values = {fold(value): group for value, group in choices.groups.items()}
        self.absent_versions: set[int] = set()
        self.version, self.group = cache(self._version), cache(self._group)
        self.status, self.origin = cache(_status), cache(_origin)
        self.answer_reader = cache(self._answer_reader)

    def read(self, line: int, row: Sequence[str], problems: list[str]) -> Record | None:
        """Adds the cause of everything that is wrong with the row to `problems`."""

        def detail(name: str, read: Callable[[str | None], Detail]) -> Detail | None:
            """Read one cell, which is None if the file has no such column."""
            try:
                return read(row[self.details[name]] if name in self.details else None)
            except ValueError as cause:
                problems.append(str(cause))
                return None

        code, status = detail("participant", _code), detail("status", self.status)
        origin, seconds = detail("origin", self.origin), detail("seconds", self._seconds)
        recruiter_id = detail("recruiter_id", _recruiter_id) or ""
        number = detail("version", self.version)
        if not number:
            return None
        group = detail("group", lambda cell: self.group(cell, number))
        if not group:
            return None
        reader = self.answer_reader(number, group)
        answers = reader.read(row, problems)
        if problems or code is None or origin is None:
            return None
        lacking = reader.unanswered(answers)
        if status == "complete" and lacking:
            named = first_few(lacking, 5)
            problems.append(f"the status is complete, but required answers are missing: {named}")
        if status == "withdrawn" and answers:
            problems.append("the status is withdrawn, but the row has answers; remove them")
        if not status:
            status = "incomplete" if lacking or not answers else "complete"
        if status == "withdrawn":
            recruiter_id = ""
        if line in self.sheet.generated_lines:
            origin = "simulated"
        version = self.versions[number]
        return Record(
            code, group, status, answers, version, origin, seconds=seconds, recruiter_id=recruiter_id
        )

    def _answer_reader(self, number: int, group: str) -> AnswerReader:
        design = self.designs[number]
        questions = [question for _, question in design.questions(design.group(group))]
        return AnswerReader(questions, self.readers, self.fields)

    def _version(self, cell: str | None) -> int:
        if cell is None or is_missing(cell):
            return max(self.versions)
        number = cells.whole_number(cell)
        if number is None:
            raise ValueError(f"{cells.quoted(cell)} is not the number of a version")
        if number not in self.versions:
            self.absent_versions.add(number)
            return max(self.versions)
        return number

    def _group(self, cell: str | None, number: int) -> str:
        keys = [group.key for group in self.designs[number].groups]
        value = (cell or "").strip() or self.choices.group
        if not value and len(keys) == 1:
            return keys[0]
        as_number = str(cells.whole_number(value))  # A spreadsheet may write 2 as 2.0.
        value = self.group_values.get(fold(value)) or self.group_values.get(as_number, value)
        found = [key for key in keys if key == value] or [key for key in keys if fold(key) == fold(value)]
        if len(found) != 1:
            fault = f"the group {cells.quoted(value)} is unknown" if value else "the group is missing"
            raise ValueError(f"{fault}; the study has {', '.join(keys)}")
        return found[0]

    def _seconds(self, cell: str | None) -> float | None:
        if cell is None or is_missing(cell):
            return None
        try:
            seconds = parse_number(cell, decimal_comma=self.readers.uses_decimal_comma("seconds"))
        except ValueError as cause:
            raise ValueError(f"in the seconds taken, {cause}") from None
        if seconds < 0:
            raise ValueError(f"the seconds taken cannot be {cells.quoted(cell)}")
        return seconds


def _code(cell: str | None) -> str:
    code = (cell or "").strip()
    if not code:
        raise ValueError("the participant is missing")
    if len(code) > LONGEST_CODE:
        raise ValueError(f"the participant {cells.quoted(code)} is over {LONGEST_CODE} characters long")
    return code


def _recruiter_id(cell: str | None) -> str:
    if cell is None or is_missing(cell):
        return ""
    if len(cell.strip()) > LONGEST_RECRUITER_ID:
        raise ValueError(f"the recruiter ID is over {LONGEST_RECRUITER_ID} characters long")
    return cell.strip()


def _status(cell: str | None) -> str | None:
    if cell is None:
        return None
    finished = cells.truth(cell)
    if finished is not None:
        return "complete" if finished else "incomplete"
    word = fold(cell).rstrip(".")
    if word not in STATUSES:
        fault = f"the status {cells.quoted(cell)} is unknown" if cell.strip() else "the status is missing"
        raise ValueError(f"{fault}; use one of {', '.join(Participant.Status.values)}")
    return STATUSES[word]


def _origin(cell: str | None) -> str:
    word = fold(cell or "")
    if word not in ORIGINS:
        raise ValueError(f"the origin {cells.quoted(cell or '')} is not live, imported or simulated")
    return ORIGINS[word]
