"""What work may tell the job that it runs in. Outside a job, as in a command, these do nothing."""

from contextvars import ContextVar
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from workspace.models import Job


class Stopped(BaseException):
    """The job was cancelled or given to another worker. Like an interrupt, it passes `except Exception`."""


@dataclass
class Attempt:
    id: UUID
    # The message of the InputError that its work raised, which the frame turns into a page or a redirect.
    refusal: str = ""
    perishable: bool = False

    def job(self) -> QuerySet[Job]:
        return Job.objects.filter(attempt=self.id, state=Job.State.RUNNING)

    def update(self, **values: object) -> None:
        if not self.job().update(**values):
            raise Stopped


running: ContextVar[Attempt | None] = ContextVar("running", default=None)


def check_still_wanted() -> None:
    """Call last in a transaction, which is then undone if the job was cancelled or taken from this worker."""
    if attempt := running.get():
        attempt.update(state=Job.State.RUNNING)


def begin_saving() -> None:
    """From here the job cannot be cancelled. If it is repeatable, a crash runs it again to the end."""
    if attempt := running.get():
        attempt.update(stage=Job.Stage.SAVING)


def mark_applied() -> None:
    """Call last in the one transaction that makes the job's change, which then happens once or not at all.

    Once that has committed, the job is neither cancelled nor run again, so it may be called repeatable.
    """
    if attempt := running.get():
        attempt.update(stage=Job.Stage.APPLIED)
