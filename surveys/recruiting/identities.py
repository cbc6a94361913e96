"""Recruiter IDs: the one link between answers and a person."""

from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from analysis.errors import InputError
from analysis.wording import counted
from surveys.models import Participant, Study
from surveys.participant.enrolment import new_code
from surveys.participant.places import is_active
from surveys.recruiting.log import log
from workspace.models import Upload

PROLIFIC_ID = r"^[0-9a-fA-F]{24}$"


def may_see_ids(user: Any) -> bool:
    """In a study that they already have access to."""
    return user.has_perm("surveys.view_recruiter_ids")


def identified(study: Study) -> QuerySet[Participant]:
    return study.participants.filter(origin__in=Participant.REAL_ORIGINS).exclude(recruiter_id="")


def id_table(study: Study) -> tuple[list[str], list[list[str]]]:
    columns = ["participant", "recruiter_id", "status", "recruiter_status"]
    people = list(identified(study).values_list("code", *columns[1:], "recruiter_parameters"))
    names = list(dict.fromkeys(name for *_, parameters in people for name in parameters))
    rows = [[*row, *(parameters.get(name, "") for name in names)] for *row, parameters in people]
    return [*columns, *names], rows


def upload_name(study: Study) -> str:
    """What a recruiter's export is called while it waits to be confirmed."""
    return f"{study.slug}-submissions.csv"


@transaction.atomic
def purge_ids(study: Study, user: Any) -> int:
    """The digests go too: with one of those, anyone who holds an ID could find its answers."""
    if study.state in (Study.State.OPEN, Study.State.PAUSED):
        raise InputError("Close the study first: without the IDs, people could take part twice.")
    if under_way := study.participants.filter(is_active(study), origin=Participant.Origin.LIVE).count():
        raise InputError(
            f"Wait for the {counted(under_way, 'participant')} under way, who may need their ID to be paid."
        )
    blank: dict[str, Any] = {
        "recruiter_id": "",
        "recruiter_digest": None,
        "recruiter_parameters": {},
        "bonus_when_erased": None,
    }
    count = study.participants.filter(~Q(**blank) | _named_by_id()).count()
    _rename(study, list(study.participants.filter(_named_by_id())))
    study.participants.exclude(**blank).update(**blank)
    Upload.objects.filter(name=upload_name(study)).delete()
    log(study, user, f"Purged the recruiter IDs of {counted(count, 'participant')}")
    return count


def _named_by_id() -> Q:
    """Imported with their recruiter ID as their code."""
    reconciled_by_code = Q(recruiter_id="") & ~Q(recruiter_status="")
    is_id = Q(code__iexact=F("recruiter_id")) | Q(code__regex=PROLIFIC_ID) | reconciled_by_code
    return Q(origin=Participant.Origin.IMPORTED) & is_id


def _rename(study: Study, people: list[Participant]) -> None:
    logged = set(study.log.values_list("participant_code", flat=True))
    for person in people:
        old, person.code = person.code, new_code()
        if old in logged:
            study.log.filter(participant_code=old).update(participant_code=person.code)
    Participant.objects.bulk_update(people, ["code"], batch_size=300)
