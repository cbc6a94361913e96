"""One attempt at a job, from its start to its stored result."""

import logging
from datetime import timedelta
from importlib import import_module
from uuid import UUID

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import FileResponse, Http404
from django.utils.module_loading import import_string

from analysis.errors import InputError
from workspace.jobs import results
from workspace.jobs.current import Attempt, Stopped, running
from workspace.jobs.forgetting import wait_for_erasure
from workspace.jobs.lifetimes import ending, time_to_keep
from workspace.jobs.replaying import JobRequest
from workspace.jobs.upkeep import Upkeep
from workspace.models import Job
from workspace.progress import stretch

# Upkeep that failed is not started again while its job is kept.
UPKEEP_RESTS_FOR = timedelta(seconds=15)
BEFORE_STORING = 0.97
FAULT = "Something went wrong on our side. The server's log has the cause."
logger = logging.getLogger(__name__)
tasks = import_module(settings.TASKS_PACKAGE)


@tasks.task
def run_job(attempt_id: str) -> None:
    """If this returns with the job still running, `queue.settle` decides what becomes of it."""
    attempt = Attempt(UUID(attempt_id))
    job = _start(attempt)
    if job is None:
        return
    outside = running.set(attempt)
    try:
        if job.user_id:
            _answer(attempt, job)
        else:
            _keep_up(attempt, import_string(job.title))
    except Stopped:
        pass
    except InputError as error:
        _fail(attempt, job, str(error))
    except (PermissionDenied, Http404):
        _fail(attempt, job, "What it was about has been deleted, or whoever started it has lost access.")
    except MemoryError:
        _fail(attempt, job, "This needs more memory than the server has free.")
    except Exception:
        _fail(attempt, job, FAULT)
        raise
    finally:
        running.reset(outside)


def _start(attempt: Attempt) -> Job | None:
    waiting = Job.objects.filter(attempt=attempt.id, state=Job.State.WAITING)
    job = waiting.first()
    if job is None:
        return None
    with transaction.atomic():
        if job.object_id:
            wait_for_erasure(job.object_id)
        return job if waiting.update(state=Job.State.RUNNING, outdated=False) else None


def _answer(attempt: Attempt, job: Job) -> None:
    request = JobRequest(job)
    if not (request.user.is_active and request.user.is_staff):
        raise PermissionDenied
    with stretch(0, BEFORE_STORING):
        response = request.respond()
    try:
        if attempt.refusal:
            raise InputError(attempt.refusal)
        with stretch(BEFORE_STORING, 1, "Storing the result"):
            result = results.store(attempt, response, request.messages())
    finally:
        # The response's own `close` announces the end of a request, which can close the connection.
        if isinstance(response, FileResponse) and response.file_to_stream:
            response.file_to_stream.close()
    finishing = attempt.job()
    if result.kind != "redirect":
        finishing = finishing.filter(outdated=False)
    # A page is drawn for one user, with their name and their buttons.
    shared = job.shared and result.kind != "page"
    finishing.update(**ending(Job.State.DONE, time_to_keep(job), result=result.encode(), shared=shared))


def _keep_up(attempt: Attempt, upkeep: Upkeep) -> None:
    failed = False
    for pk in list(upkeep.due()):
        try:
            upkeep.work(pk)
        except Exception:
            logger.exception("Upkeep failed for ID %s.", pk)
            failed = True
    if failed:
        attempt.update(**ending(Job.State.FAILED, UPKEEP_RESTS_FOR))
    else:
        attempt.job().delete()


def _fail(attempt: Attempt, job: Job, problem: str) -> None:
    kept_for = time_to_keep(job) if job.user_id else UPKEEP_RESTS_FOR
    # A message can quote the data, so an outdated one is not kept either.
    attempt.job().filter(outdated=False).update(**ending(Job.State.FAILED, kept_for, problem=problem))
