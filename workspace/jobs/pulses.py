"""Heartbeats, progress, and requests to stop or to hand over.

They go through a cache, since a job in a transaction keeps everyone else from writing to SQLite.
"""

from uuid import UUID

from django.core.cache import caches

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


def come_for(attempt: UUID) -> None:
    """Say that its starter has come back for this attempt's page, and is on the way to the page's address."""
    caches["jobs"].set(f"come-for-{attempt}", True, SECONDS_TO_LIVE)


def is_come_for(attempt: UUID) -> bool:
    return caches["jobs"].get(f"come-for-{attempt}", False)


def clear(attempt: UUID) -> None:
    caches["jobs"].delete_many([f"attempt-{attempt}", f"cancel-{attempt}"])


def announce_worker() -> None:
    caches["jobs"].set("worker", True, SECONDS_TO_LIVE)


def has_worker() -> bool:
    return caches["jobs"].get("worker", False)
