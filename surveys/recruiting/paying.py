"""Lists for the recruiter's bulk tools. Finishing earns the pay; exclusion and withdrawal never cost it."""

from datetime import datetime
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analysis.errors import InputError
from analysis.tables import csv_cell
from surveys.exporting.participants import participant_columns, participants_table
from surveys.exporting.studydata import open_study_data
from surveys.models import LogEntry, Participant, Study
from surveys.records.participants import pay_claim_of
from surveys.recruiting.classifying import RETURNED
from surveys.recruiting.log import log
from surveys.recruiting.submissions import APPROVED, REJECTED
from workspace.jobs.current import begin_saving
from workspace.progress import progress_bar

BONUS_LIST = "Downloaded the bonus list"


class Finisher(NamedTuple):
    recruiter_id: str
    code: str
    recruiter_status: str
    finished_at: datetime | None
    # Known only for someone who withdrew. The others' bonuses are worked out from their answers.
    bonus: float | None = None


def payable(study: Study) -> list[Finisher]:
    """Return the finishers who have an ID, with those who withdrew afterwards at the end."""
    real = study.participants.filter(origin__in=Participant.REAL_ORIGINS)
    people = real.exclude(recruiter_status__in=[RETURNED, REJECTED])
    complete = people.filter(status=Participant.Status.COMPLETE)
    rows = complete.values_list("recruiter_id", "code", "recruiter_status", "ended_at")
    finishers = [Finisher(*row) for row in rows]
    for person in people.filter(pay_claim__ending=Participant.Status.COMPLETE.value):
        if claim := pay_claim_of(person):
            facts = (person.code, person.recruiter_status, claim.finished_at, person.bonus_when_erased)
            finishers.append(Finisher(claim.values["id"], *facts))
    return [finisher for finisher in finishers if finisher.recruiter_id]


def awaiting_approval(study: Study) -> list[str]:
    waiting = (finisher for finisher in payable(study) if finisher.recruiter_status != APPROVED)
    return list(dict.fromkeys(finisher.recruiter_id for finisher in waiting))


def approval_list(study: Study, user: User) -> str:
    ids = awaiting_approval(study)
    log(study, user, "Downloaded the approval list")
    return "".join(f"{csv_cell(person)}\n" for person in ids)


def has_bonus(study: Study) -> bool:
    with open_study_data(study) as data:
        return "bonus" in participant_columns(data)


def earlier_bonus_lists(study: Study) -> QuerySet[LogEntry]:
    return study.log.filter(action=BONUS_LIST).select_related("user")


def bonus_list(study: Study, user: User, since: LogEntry | None) -> str:
    """Return a line of ID and amount for each bonus, leaving out those who finished before the list `since`.

    The recruiter pays a bonus as often as it is listed.
    """
    if not has_bonus(study):
        raise InputError("This study has no bonus.")
    until = timezone.now()
    with open_study_data(study) as data:
        columns, rows = participants_table(data)
        bonus = columns.index("bonus")
        earned = {row[0]: row[bonus] for row in progress_bar("participants", rows, data.size)}
    # Read after the answers, so that someone who withdraws meanwhile has their bonus in one or the other.
    amounts = {}
    for finisher in payable(study):
        amount = finisher.bonus or earned.get(finisher.code)
        if amount and _finished_between(finisher, since.at if since else None, until):
            amounts[finisher.recruiter_id] = amount
    # Last, because the next list leaves out everyone whom a logged one covers.
    with transaction.atomic():
        study.log.filter(pk=log(study, user, BONUS_LIST).pk).update(at=until)
        begin_saving()
    return "".join(f"{csv_cell(person)},{amount:.2f}\n" for person, amount in amounts.items())


def _finished_between(finisher: Finisher, start: datetime | None, end: datetime) -> bool:
    if finisher.finished_at is None:
        return start is None
    return (start is None or finisher.finished_at > start) and finisher.finished_at <= end
