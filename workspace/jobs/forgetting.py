"""Keeping erased data out of jobs' results and waiting uploads, and ending the jobs of those who leave."""

import zlib
from collections.abc import Sequence
from uuid import UUID

from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction

from workspace.access import Role, Shared
from workspace.jobs.lifetimes import ending
from workspace.jobs.mentions import MOST_BYTES_SEARCHED, may_mention
from workspace.models import Job, Upload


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


def forget_uploads(subject: Shared, naming: Sequence[str] | None = None) -> None:
    """Delete the waiting uploads of participants' data, or only those that may hold one of these names."""
    # One from version 0.1.0 has no subject, and may be about any.
    theirs = Upload.objects.about(subject) | Upload.objects.filter(content_type=None)
    personal = theirs.filter(personal=True)
    tokens = set(personal.values_list("token", flat=True))
    personal.filter(token__in=[each for each in tokens if naming is None or _may_name(each, naming)]).delete()


def _may_name(token: UUID, names: Sequence[str]) -> bool:
    """A personal upload is one file."""
    parts, content = Upload.objects.filter(token=token), bytearray()
    for pk in list(parts.values_list("pk", flat=True)):
        for data in parts.filter(pk=pk).values_list("data", flat=True):
            content += zlib.decompress(data)
        if len(content) > MOST_BYTES_SEARCHED:
            return True
    return may_mention(bytes(content), names)


def forget_lost_access(person: User) -> None:
    """Cancel the jobs, and delete the results and uploads, that the person could not ask for any more."""
    person = User.objects.get(pk=person.pk)  # A user object remembers its permissions.
    for job in Job.objects.filter(user=person).select_related("content_type").defer("form", "result"):
        is_permitted = not job.permission or person.has_perm(job.permission)
        if not (is_permitted and _has_role(person, job.content_type, job.object_id, job.role)):
            theirs = Job.objects.filter(pk=job.pk)
            theirs.pending().filter(stage=Job.Stage.WORKING).update(**ending(Job.State.CANCELLED))
            theirs.filter(state=Job.State.DONE, shared=False).update(state=Job.State.DROPPED, result="")
    for upload in Upload.objects.filter(user=person, part=0).select_related("content_type").defer("data"):
        if not _has_role(person, upload.content_type, upload.object_id, Role.EDITOR):
            Upload.objects.filter(token=upload.token).delete()


def _has_role(person: User, kind: ContentType | None, subject_id: int | None, role: int) -> bool:
    model = kind.model_class() if kind else None
    if not person.is_active or model is None:
        return person.is_active
    assert issubclass(model, Shared)
    subject = model.objects.visible_to(person).filter(pk=subject_id).first()
    return subject is not None and subject.role_of(person) >= role


def wait_for_erasure(subject_id: int) -> None:
    """Take turns until the transaction ends, so that no job starts unseen by an erasure yet to commit.

    On SQLite all transactions take turns.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext('jobs'), %s)", [subject_id % 2**31])
