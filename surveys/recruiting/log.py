"""A study's log: who did what to it, and when."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from surveys.models import Ending, LogEntry, Study
from workspace.access import RequestUser

NOT_SET = "nothing"


def log(study: Study, user: RequestUser | None, action: str, participant_code: str = "") -> LogEntry:
    """Record an action. The log outlives erasure, so `action` must hold no recruiter ID and no answer."""
    user_id = user.pk if user else None
    return LogEntry.objects.create(
        study=study, user_id=user_id, action=action, participant_code=participant_code
    )


@contextmanager
def logging_live_changes(study: Study, user: RequestUser | None) -> Iterator[None]:
    """A transaction that logs the old and new value of each live setting that changes in it."""
    with transaction.atomic():
        before = _live_settings(study.pk)
        yield
        after = _live_settings(study.pk)
        for name in before | after:
            old, new = before.get(name, NOT_SET), after.get(name, NOT_SET)
            if old != new:
                log(study, user, f"Changed {name} from {old} to {new}")


def _live_settings(study_id: int) -> dict[str, str]:
    """Return the stored settings that take effect at once, with their names and values in words."""
    study = Study.objects.get(pk=study_id)
    labels = {field.name: field.verbose_name for field in Study._meta.concrete_fields}
    settings = {f"the setting “{labels[name]}”": getattr(study, name) for name in Study.LIVE_FIELDS}
    for ending in Ending.objects.filter(study=study):
        settings[f"the code of the ending “{ending}”"] = ending.code
        settings[f"the return address of the ending “{ending}”"] = ending.url
        settings[f"the message of the ending “{ending}”"] = ending.text
    cohort = study.versions.filter(pk=study.current_version_id or 0).values("cohort")
    for tally in study.tallies.filter(cohort__in=cohort):
        settings[f"the target of the group “{tally.group}”"] = tally.target
    return {name: _in_words(value) for name, value in settings.items()}


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, list):
        value = ", ".join(value)
    return f"“{value}”" if value else NOT_SET
