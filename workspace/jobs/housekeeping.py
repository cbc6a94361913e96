"""What each worker looks for every second or two. Where there is nothing to do, it only reads."""

import hashlib
import logging
import shutil
import time

from django.conf import settings
from django.db import Error as DatabaseError
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks_db.models import DBTaskResult

from analysis.batching import batches
from workspace.bulk import short_transaction
from workspace.jobs import pulses, queue
from workspace.jobs.lifetimes import UPLOADS_KEPT_FOR
from workspace.jobs.upkeep import Upkeep
from workspace.models import Job, JobChunk, Upload

CHUNKS_DELETED_AT_ONCE = 8
# After finding nothing due, a worker waits this many times as long as it looked.
REST = 50
LONGEST_REST_SECONDS = 10
logger = logging.getLogger(__name__)


def queue_due_upkeep(next_looks: dict[str, float]) -> None:
    """`next_looks` is kept between calls. It has the earliest time to ask each upkeep again."""
    for name in settings.UPKEEP:
        key = hashlib.sha256(name.encode()).hexdigest()
        upkeep: Upkeep = import_string(name)
        start = time.monotonic()
        if start < next_looks.get(name, start) or Job.objects.filter(key=key).exists():
            continue
        try:
            if list(upkeep.due()):
                queue.add(Job(key=key, title=name, repeatable=True))
            else:
                next_looks[name] = start + min(REST * (time.monotonic() - start), LONGEST_REST_SECONDS)
        except DatabaseError:
            raise
        except Exception:
            logger.exception("Upkeep %s cannot tell what is due.", name)


def silent_tasks(worker_id: str) -> list[DBTaskResult]:
    """Return the tasks that other workers are running with no heartbeat."""
    others = [task for task in DBTaskResult.objects.running() if task.worker_ids[-1] != worker_id]
    return [task for task in others if pulses.progress_of(queue.attempt_of(task)) is None]


def delete_expired() -> None:
    """Delete expired jobs and uploads, and the chunks of any result that is out of reach."""
    delete_expired_uploads()
    expired = Job.objects.filter(expires__lt=timezone.now())
    if expired.exists():
        expired.delete()
    wanted = Job.objects.filter(state__in=[Job.State.RUNNING, Job.State.DONE]).values("attempt")
    unwanted = JobChunk.objects.exclude(attempt__in=wanted).values_list("pk", flat=True)
    for ids in batches(list(unwanted), CHUNKS_DELETED_AT_ONCE):
        with short_transaction():
            JobChunk.objects.filter(pk__in=ids).delete()


def delete_expired_uploads() -> None:
    # By token, so that no file is left with only its last parts.
    old = Upload.objects.filter(created__lt=timezone.now() - UPLOADS_KEPT_FOR)
    expired = Upload.objects.filter(token__in=old.values("token"))
    if expired.exists():
        expired.delete()


def delete_scratch() -> None:
    """Delete the temporary files of jobs that have ended, which one that was killed leaves behind."""
    # Listed first, since a folder is made after its task.
    folders = {folder.name: folder for folder in settings.JOBS_SCRATCH.glob("*")}
    if folders:
        under_way = {str(pk) for pk in DBTaskResult.objects.running().values_list("pk", flat=True)}
        for name in folders.keys() - under_way:
            shutil.rmtree(folders[name], ignore_errors=True)
