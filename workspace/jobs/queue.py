"""Each attempt at a job is one task in Django's queue. Here they are added, taken and settled."""

import enum
import uuid
from uuid import UUID

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.db import IntegrityError, connection, transaction
from django.urls import reverse
from django_tasks_db.models import DBTaskResult

from workspace.jobs import pulses
from workspace.jobs.lifetimes import KEPT_FOR, ending
from workspace.jobs.results import redirect_result
from workspace.jobs.running import UPKEEP_RESTS_FOR, run_job
from workspace.models import Job
from workspace.progress import Progress

# A job starts among the quick ones, and is moved if it proves long while no place for long ones is free.
QUICK, LONG, UPKEEP = "default", "long", "upkeep"
MOST_CRASHES = 3


class Why(enum.Enum):
    """Why an attempt is over, if it has not ended its job."""

    CRASHED = enum.auto()
    CANCELLED = enum.auto()
    MADE_ROOM = enum.auto()
    SHUT_DOWN = enum.auto()


def add(job: Job) -> Job:
    """Queue the job and return it, or return the pending one that has its key."""
    while True:
        if twin := Job.objects.pending().filter(key=job.key).first():
            return twin
        try:
            with transaction.atomic():
                job.save(force_insert=True)
                _enqueue(job, QUICK)
        except IntegrityError:
            # Another request got there first, and its job may even have ended since.
            if not Job.objects.filter(key=job.key).exists():
                raise
        else:
            return job


def _enqueue(job: Job, queue_name: str) -> None:
    run_job.using(queue_name=queue_name if job.user_id else UPKEEP).enqueue(str(job.attempt))


def attempt_of(task: DBTaskResult) -> UUID:
    return UUID(task.args_kwargs["args"][0])


def has_ready(queue_names: list[str]) -> bool:
    """A worker asks ten times a second, so this takes no lock and spares it the building of a query."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT DISTINCT queue_name FROM {DBTaskResult._meta.db_table} WHERE status = 'READY'"
        )
        return any(name in queue_names for (name,) in cursor.fetchall())


def take(queue_names: list[str], worker_id: str) -> DBTaskResult | None:
    """Claim the oldest task in those queues."""
    with transaction.atomic():
        task = DBTaskResult.objects.ready().filter(queue_name__in=queue_names).get_locked()
        if task is not None:
            pulses.beat(attempt_of(task), Progress())
            task.claim(worker_id)
    return task


def cancel(job: Job) -> None:
    cancellable = Job.objects.pending().filter(pk=job.pk, stage=Job.Stage.WORKING)
    if cancellable.exists():
        # First, since on SQLite the update waits until the worker has stopped a job that is writing.
        pulses.ask_to_cancel(job.attempt)
        cancellable.update(**ending(Job.State.CANCELLED))


def settle(task: DBTaskResult, why: Why) -> None:
    """Close an attempt that is over or given up. A job that it left pending is queued again, or ended."""
    attempt = attempt_of(task)
    with transaction.atomic():
        DBTaskResult.objects.filter(pk=task.pk).delete()
        job = Job.objects.pending().filter(attempt=attempt).select_for_update().first()
        if job is not None:
            Job.objects.filter(pk=job.pk).update(**_next_state(job, why, task.queue_name))
    pulses.clear(attempt)


def _next_state(job: Job, why: Why, queue_name: str) -> dict[str, object]:
    if job.stage == Job.Stage.APPLIED:
        notice = Message(messages.SUCCESS, f"{job.title}: done.")
        # One without a subject may have deleted the page where it began.
        back = job.address.partition("?")[0] if job.object_id else reverse("admin:index")
        return ending(Job.State.DONE, result=redirect_result(back, [notice]).encode())
    if why == Why.CANCELLED and job.stage == Job.Stage.WORKING:
        return ending(Job.State.CANCELLED)
    if why == Why.CRASHED and not job.outdated:
        job.crashes += 1
    if job.crashes >= MOST_CRASHES:
        problem = f"Its process died {MOST_CRASHES} times. The server may have too little memory for it."
        return ending(Job.State.FAILED, KEPT_FOR if job.user_id else UPKEEP_RESTS_FOR, problem=problem)
    if job.state == Job.State.RUNNING and not job.repeatable:
        if job.outdated:
            return ending(Job.State.DROPPED)
        problem = "It was interrupted. Check whether it took effect before you start it again."
        return ending(Job.State.FAILED, problem=problem)
    job.attempt = uuid.uuid4()
    _enqueue(job, LONG if why == Why.MADE_ROOM else queue_name)
    return {"state": Job.State.WAITING, "attempt": job.attempt, "crashes": job.crashes, "outdated": False}
