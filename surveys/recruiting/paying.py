"""Lists to paste into the recruiter's bulk tools. Finishing earns the pay; exclusion never costs it."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from analysis.errors import InputError
from analysis.tables import csv_cell
from surveys.exporting.participants import participant_columns, participants_table
from surveys.exporting.studydata import open_study_data
from surveys.models import LogEntry, Participant, Study
from surveys.recruiting.classifying import RETURNED
from surveys.recruiting.identities import identified
from surveys.recruiting.log import log
from surveys.recruiting.submissions import APPROVED, REJECTED
from workspace.jobs.current import begin_saving
from workspace.progress import progress_bar

BONUS_LIST = "Downloaded the bonus list"


def payable(study: Study) -> QuerySet[Participant]:
    finishers = identified(study).filter(status=Participant.Status.COMPLETE)
    return finishers.exclude(recruiter_status__in=[RETURNED, REJECTED])


def awaiting_approval(study: Study) -> QuerySet[Participant]:
    return payable(study).exclude(recruiter_status=APPROVED)


def approval_list(study: Study, user: User) -> str:
    ids = dict.fromkeys(awaiting_approval(study).values_list("recruiter_id", flat=True))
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
    people = payable(study).filter(ended_at__gt=since.at) if since else payable(study)
    until = timezone.now()
    ids = dict(people.filter(Q(ended_at__lte=until) | Q(ended_at=None)).values_list("code", "recruiter_id"))
    with open_study_data(study) as data:
        columns, rows = participants_table(data)
        bonus = columns.index("bonus")
        read = progress_bar("participants", rows, data.size)
        amounts = {ids[row[0]]: row[bonus] for row in read if row[0] in ids and row[bonus]}
    # Last, because the next list leaves out everyone whom a logged one covers.
    with transaction.atomic():
        study.log.filter(pk=log(study, user, BONUS_LIST).pk).update(at=until)
        begin_saving()
    return "".join(f"{csv_cell(person)},{amount:.2f}\n" for person, amount in amounts.items())
