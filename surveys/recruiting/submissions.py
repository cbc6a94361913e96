"""Prolific's export, read for who submitted and with what result. Its demographics are never kept."""

from analysis.errors import InputError
from analysis.tables import File, fold, read_table
from surveys.recruiters import PLAUSIBLE_ID
from surveys.recruiting.classifying import RETURNED
from workspace.matching import Matching, TableField, match_columns

COLUMNS = ID, STATUS = "Participant id", "Status"
FIELDS = (TableField(ID, label="Participant ID", required=True), TableField(STATUS, required=True))
AWAITING_REVIEW, APPROVED, REJECTED = "awaiting review", "approved", "rejected"
STATUSES = (
    *("reserved", "active", "timed out", "screened out", "partially approved"),
    *(AWAITING_REVIEW, APPROVED, RETURNED, REJECTED),
)
# Someone may give a submission up and be let in again. The one that went further is the one that counts.
GIVEN_UP = ("reserved", "timed out", RETURNED)


def match_submissions(file: File) -> Matching:
    return match_columns(read_table(file, COLUMNS, repeated_names=True), FIELDS)


def read_submissions(matching: Matching) -> dict[str, str]:
    """Return each participant's status, by their ID in lower case."""
    matching.require()
    table = matching.table
    statuses: dict[str, str] = {}
    problems = []
    for line, given_id, given_status in zip(table.lines, *map(matching.cells, COLUMNS), strict=True):
        person, status = given_id.strip().lower(), fold(given_status).replace("_", " ")
        earlier = statuses.get(person, status)
        if not PLAUSIBLE_ID.fullmatch(person):
            problems.append(f"line {line}: “{given_id[:40]}” is not a participant ID.")
        elif status not in STATUSES:
            problems.append(f"line {line}: “{given_status[:40]}” is not one of Prolific's statuses.")
        elif earlier == status or earlier in GIVEN_UP:
            statuses[person] = status
        elif status not in GIVEN_UP:
            problems.append(f"line {line}: this participant is “{status}” here and “{earlier}” further up.")
    if problems:
        raise InputError.listing(f"{table.name} was not used:", problems)
    if not statuses:
        raise InputError(f"{table.name} lists no submissions.")
    return statuses
