from typing import Any

from django.db import transaction

from surveys.models import EventBatch, LogEntry, Participant, Response
from surveys.participant.places import release_places
from surveys.participant.progress import stored_answers


@transaction.atomic
def withdraw(participant: Participant, user: Any = None) -> None:
    """Erases their answers, times and recruiter ID. What is left counts one withdrawal in their group."""
    row = Participant.objects.filter(pk=participant.pk)
    finished = row.select_for_update().filter(status=Participant.Status.COMPLETE).first()
    erased = row.exclude(status=Participant.Status.WITHDRAWN).update(
        status=Participant.Status.WITHDRAWN,
        consented_at=None,
        last_active_at=None,
        ended_at=None,
        imported_seconds=None,
        recruiter_id="",
        recruiter_parameters={},
        exclusion_reason="",
        bonus_when_erased=_bonus(finished) if finished else None,
    )
    if not erased:
        return
    Response.objects.filter(participant=participant).delete()
    EventBatch.objects.filter(participant=participant).delete()
    release_places(row)
    LogEntry.objects.create(
        study_id=participant.study_id,
        user=user,
        action="Answers erased by a researcher" if user else "Withdrew; answers erased",
        participant_code=participant.code,
    )


def _bonus(participant: Participant) -> float | None:
    design = participant.version.design
    return design.bonus(design.group(participant.group), stored_answers(participant.pk)) or None
