"""How long a request waits for its job, and how long jobs and uploads are kept."""

from datetime import timedelta

from django.utils import timezone

from workspace.models import Job

REQUEST_WAITS = timedelta(seconds=1.5)
KEPT_FOR = timedelta(hours=24)
# For an answer that came while its request was still waiting, and so has been seen.
KEPT_BRIEFLY = timedelta(minutes=10)
# Long enough for the page that watches a job to fetch its answer.
PERISHES_AFTER = timedelta(seconds=15)
UPLOADS_KEPT_FOR = timedelta(hours=2)


def ending(state: Job.State, kept_for: timedelta = KEPT_FOR, **values: object) -> dict[str, object]:
    """Return the values with which to update a job that ends."""
    now = timezone.now()
    return {"state": state, "ended": now, "expires": now + kept_for, "form": "", **values}


def time_to_keep(job: Job) -> timedelta:
    """Return how long to keep a job that ends now."""
    return KEPT_BRIEFLY if timezone.now() - job.created < REQUEST_WAITS else KEPT_FOR
