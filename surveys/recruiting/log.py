from typing import Any

from surveys.models import LogEntry, Study


def log(study: Study, user: Any, action: str, participant_code: str = "") -> LogEntry:
    """The log outlives erasure and purging, so an action names no recruiter ID and quotes no answer."""
    return LogEntry.objects.create(study=study, user=user, action=action, participant_code=participant_code)
