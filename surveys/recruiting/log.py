from surveys.models import LogEntry, Study
from workspace.access import RequestUser


def log(study: Study, user: RequestUser | None, action: str, participant_code: str = "") -> LogEntry:
    """Record an action. The log outlives erasure, so `action` must hold no recruiter ID and no answer."""
    user_id = user.pk if user else None
    return LogEntry.objects.create(
        study=study, user_id=user_id, action=action, participant_code=participant_code
    )
