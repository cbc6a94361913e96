"""Withdrawal, by the participant or by a researcher on their behalf."""

from django.db import transaction

from surveys.models import LogEntry, Participant
from surveys.models.versions import design_with_digest
from surveys.participant.progress import stored_answers
from surveys.records.participants import erase
from workspace.access import RequestUser


@transaction.atomic
def withdraw(participant: Participant, user: RequestUser | None = None) -> None:
    """Erases their answers, times and recruiter ID. What is left counts one withdrawal in their group."""
    complete = Participant.objects.filter(pk=participant.pk, status=Participant.Status.COMPLETE)
    finisher = complete.select_for_update().first()
    if erase(participant, bonus_owed=_bonus(finisher) if finisher else None):
        LogEntry.objects.create(
            study_id=participant.study_id,
            user_id=user.pk if user else None,
            action="Answers erased by a researcher" if user else "Withdrew; answers erased",
            participant_code=participant.code,
        )


def _bonus(participant: Participant) -> float | None:
    design = design_with_digest(participant.version.digest)
    return design.bonus(design.group(participant.group), stored_answers(participant.pk)) or None
