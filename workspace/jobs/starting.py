"""Turning the slow part of a view into a job."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress

from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import PermissionDenied
from django.http import HttpResponseBase, HttpResponseRedirect
from django.utils import timezone

from analysis.errors import InputError
from workspace.access import Role
from workspace.frame import AdminRequest, Frame, entered_frame
from workspace.jobs import pulses, queue
from workspace.jobs.current import running
from workspace.jobs.lifetimes import PERISHES_AFTER, REQUEST_WAITS
from workspace.jobs.results import Dropped, deliver
from workspace.jobs.waiting import NoPlace, brief_places, wait_for
from workspace.models import Job


def in_background(
    request: AdminRequest,
    title: str,
    work: Callable[[], HttpResponseBase],
    *,
    shared: bool = False,
    repeatable: bool = False,
    role: Role | None = None,
    permission: str = "",
    version: str = "",
    key: str = "",
    perishable: bool = False,
    outlives_subject: bool = False,
) -> HttpResponseBase:
    """Return what `work` returns if it is quick, and otherwise a redirect to the page of its job.

    The job's process calls the view again with the same address, form and user, and only there is `work`
    called. So what the view does before this call must be cheap and change nothing. `work` returns a file,
    a page from `render`, or a redirect, may add messages, and may raise an InputError.

    Whoever sees the job needs the role that the page asks for, or `role`, and any `permission`. It is its
    starter's alone unless it is `shared`, which suits a file or a redirect that is the same for everyone.
    After a crash a GET is run again, and so is a POST that is `repeatable`.

    Equal requests join one pending job, though a GET joins none from before a save on its subject's pages.
    Where a `key` is given, it alone says which are equal. With a `version`, which names the state of all
    that the answer depends on, a kept answer is used again too.
    A `perishable` page is shown once: if it has only just been drawn, or if its starter comes for it from
    the job's page and the request is still equal. Otherwise it is worked out again.
    A job that deletes its study or collection `outlives_subject`, and is listed on the home page.
    """
    if permission and not request.user.has_perm(permission):
        raise PermissionDenied
    if attempt := running.get():
        attempt.perishable = perishable
        try:
            return work()
        except InputError as error:
            attempt.refusal = str(error)
            raise
    job = _job_for(request, role)
    if outlives_subject:
        job.content_type, job.object_id, job.tab = None, None, ""
    job.title, job.shared, job.permission = title, shared, permission
    job.repeatable = repeatable or job.method == "GET"
    asked = key or [job.method, request.get_full_path(), job.form, _last_save(request)]
    job.key = hashlib.sha256(json.dumps([asked, version, shared or job.user_id]).encode()).hexdigest()
    answered = Job.objects.unexpired().filter(key=job.key, state=Job.State.DONE).order_by("-ended")
    kept = answered.first() if version or perishable else None
    if kept and not (perishable and _has_perished(kept)):
        job = kept
    else:
        job = queue.add(job)
        wait_briefly(job)
        job = Job.objects.filter(pk=job.pk).first() or job
    if job.state == Job.State.DONE and (job.shared or job.user_id == request.user.pk):
        with suppress(Dropped, NoPlace):  # The job's page says what became of it.
            return deliver(request, job)
    if job.state == Job.State.FAILED:
        raise InputError(job.problem)
    return HttpResponseRedirect(job.get_absolute_url())


def _last_save(request: AdminRequest) -> str:
    """Return what keeps a GET from joining a job older than the last save. A repeated POST must join it."""
    frame = entered_frame(request)
    return pulses.last_save(frame.subject) if frame and request.method == "GET" else ""


def _has_perished(job: Job) -> bool:
    assert job.ended
    is_new = timezone.now() - job.ended < PERISHES_AFTER
    return not is_new and not pulses.is_come_for(job)


def _job_for(request: AdminRequest, role: Role | None) -> Job:
    form = request.POST.copy()
    form.pop("csrfmiddlewaretoken", None)
    job = Job(
        user=request.user,
        method="POST" if request.method == "POST" else "GET",
        address=request.build_absolute_uri(),
        form=form.urlencode(),
    )
    if frame := entered_frame(request):
        job.content_type = ContentType.objects.get_for_model(frame.subject)
        job.object_id, job.tab = frame.subject.pk, frame.tab
        job.role = role or _least_role(request, frame)
        frame.require(Role(job.role))
    return job


def _least_role(request: AdminRequest, frame: Frame) -> Role:
    assert request.resolver_match and request.resolver_match.url_name
    page = frame.area.pages[request.resolver_match.url_name.removeprefix(f"{frame.area.url_prefix}_")]
    return page.post if request.method == "POST" else page.get


def wait_briefly(job: Job) -> None:
    with suppress(NoPlace):
        wait_for(job, REQUEST_WAITS, brief_places)
