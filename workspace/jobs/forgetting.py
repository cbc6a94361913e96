"""Keeping erased data out of jobs' results."""

from django.db import connection, transaction

from workspace.access import Shared
from workspace.models import Job


def forget_results(subject: Shared) -> None:
    """Drop the kept results about a study or collection, and those that its running jobs are about to keep.

    Call it last in the transaction that erases something. It updates a few small rows. Results are out of
    reach once that commits, and the worker deletes their bytes within seconds.
    """
    with transaction.atomic():
        wait_for_erasure(subject.pk)
        jobs = Job.objects.about(subject)
        # In this order, a job that finishes between the two statements is caught by the second.
        jobs.filter(state=Job.State.RUNNING).update(outdated=True)
        kept = jobs.filter(state__in=[Job.State.DONE, Job.State.FAILED])
        kept.update(state=Job.State.DROPPED, result="", problem="")


def wait_for_erasure(subject_id: int) -> None:
    """Take turns until the transaction ends, so that no job starts unseen by an erasure yet to commit.

    On SQLite all transactions take turns.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext('jobs'), %s)", [subject_id % 2**31])
