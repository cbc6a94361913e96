"""A researcher's decisions about one participant. Each is logged, and none touches their answers."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from analysis.errors import InputError
from surveys.models import Participant, Study, Tally
from surveys.participant.arrivals import recruiter_digest
from surveys.participant.places import recount, release_places
from surveys.recruiting.log import log

Origin, Status = Participant.Origin, Participant.Status
RETURNED = "returned"
LONGEST_REASON = 300


@transaction.atomic
def mark_as_test(participant: Participant, user: Any) -> None:
    """Frees their place, and their recruiter ID for the next test."""
    row = Participant.objects.filter(pk=participant.pk)
    if not row.filter(origin=Origin.LIVE).update(origin=Origin.TEST):
        raise InputError("Only a run through the study link can be marked as a test, and only once.")
    row.exclude(recruiter_id="").update(recruiter_digest=None)
    release_places(row)
    log(participant.study, user, "Marked as a test", participant.code)


@transaction.atomic
def unmark_as_test(participant: Participant, user: Any) -> None:
    study, row = participant.study, Participant.objects.filter(pk=participant.pk)
    if not row.filter(origin=Origin.TEST).update(origin=Origin.LIVE):
        raise InputError("This run is not marked as a test.")
    try:
        row.exclude(recruiter_id="").update(
            recruiter_digest=recruiter_digest(study, participant.recruiter_id)
        )
    except IntegrityError:
        raise InputError("A later run has the same recruiter ID. Mark that one as a test first.") from None
    restore_places(study, row)
    log(study, user, "No longer marked as a test", participant.code)


@transaction.atomic
def restore_places(study: Study, participants: QuerySet[Participant]) -> None:
    """Those with no reason left to be without a place count again, even beyond their group's target."""
    entitled = participants.filter(origin=Origin.LIVE, tally=None).exclude(status=Status.WITHDRAWN)
    entitled = entitled.exclude(recruiter_status=RETURNED)
    restored = [
        tally.pk
        for tally in study.tallies.all()
        if entitled.filter(group=tally.group, version__cohort=tally.cohort).update(tally=tally)
    ]
    recount(Tally.objects.filter(pk__in=restored))


@transaction.atomic
def exclude_by_hand(participant: Participant, reason: str, user: Any) -> None:
    reason = " ".join(reason.replace("\0", "").split())
    if not 0 < len(reason) <= LONGEST_REASON:
        raise InputError(f"Give a reason for the exclusion, in at most {LONGEST_REASON} characters.")
    row = Participant.objects.filter(pk=participant.pk).exclude(status=Status.WITHDRAWN)
    if not row.update(exclusion_reason=reason):
        raise InputError("Their answers are erased, so there is nothing to exclude.")
    log(participant.study, user, "Excluded by hand", participant.code)


@transaction.atomic
def lift_exclusion(participant: Participant, user: Any) -> None:
    if Participant.objects.filter(pk=participant.pk).exclude(exclusion_reason="").update(exclusion_reason=""):
        log(participant.study, user, "Exclusion by hand lifted", participant.code)
