"""Heartbeats, progress, requests to stop, and other small signals between processes.

They go through a cache, since a job in a transaction keeps everyone else from writing to SQLite.
"""

from uuid import UUID, uuid4

from django.core.cache import caches
from django.db.models import Model

from workspace.models import Job
from workspace.progress import Progress

# A worker that has been silent for this long is taken for dead.
SECONDS_TO_LIVE = 20


def beat(attempt: UUID, progress: Progress) -> None:
    caches["jobs"].set(f"attempt-{attempt}", progress, SECONDS_TO_LIVE)


def progress_of(attempt: UUID) -> Progress | None:
    """Return None unless a living worker is running the attempt."""
    return caches["jobs"].get(f"attempt-{attempt}")


def ask_to_cancel(attempt: UUID) -> None:
    caches["jobs"].set(f"cancel-{attempt}", True, SECONDS_TO_LIVE)


def is_cancelled(attempt: UUID) -> bool:
    return caches["jobs"].get(f"cancel-{attempt}", False)


def come_for(job: Job) -> None:
    """Say that its starter has come back for the job's page, and is on the way to that page's address."""
    caches["jobs"].set(f"come-for-{job.content_type_id}-{job.object_id}-{job.tab}", job.pk, SECONDS_TO_LIVE)


def is_come_for(job: Job) -> bool:
    return caches["jobs"].get(f"come-for-{job.content_type_id}-{job.object_id}-{job.tab}") == job.pk


def note_save(subject: Model) -> None:
    caches["jobs"].set(f"saved-{subject._meta.model_name}-{subject.pk}", uuid4().hex, timeout=None)


def last_save(subject: Model) -> str:
    """Return a name for the newest save that was made on the subject's pages."""
    return caches["jobs"].get(f"saved-{subject._meta.model_name}-{subject.pk}", "")


def clear(attempt: UUID) -> None:
    caches["jobs"].delete_many([f"attempt-{attempt}", f"cancel-{attempt}"])


def announce_worker() -> None:
    caches["jobs"].set("worker", True, SECONDS_TO_LIVE)


def has_worker() -> bool:
    return caches["jobs"].get("worker", False)
