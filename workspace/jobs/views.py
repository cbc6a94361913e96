"""A job's page, which shows its progress and then its answer."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import UUID

from django.contrib import admin
from django.http import Http404, HttpResponseBase, HttpResponseRedirect
from django.urls import URLPattern, path, reverse

from workspace.access import Role
from workspace.frame import AdminRequest, Area, View, render
from workspace.jobs import pulses, queue
from workspace.jobs.listing import may_see
from workspace.jobs.results import Dropped, deliver, result_of
from workspace.jobs.waiting import NoPlace, long_places, wait_for
from workspace.models import Job

JobView = Callable[[AdminRequest, Job], HttpResponseBase]
# Under the minute after which many proxies give up.
SCRIPT_WAITS = timedelta(seconds=50)


def job_urls(areas: Sequence[Area]) -> list[URLPattern]:
    """`areas` are those whose pages start jobs."""
    views: dict[str, tuple[str, JobView]] = {
        "job": ("", show),
        "job_progress": ("progress/", progress),
        "job_cancel": ("cancel/", cancel),
        "job_file": ("file/", download),
    }
    return [
        path(f"admin/jobs/<uuid:pk>/{route}", _checked(view, areas), name=name)
        for name, (route, view) in views.items()
    ]


def _checked(view: JobView, areas: Sequence[Area]) -> View:
    def respond(request: AdminRequest, pk: UUID) -> HttpResponseBase:
        job = Job.objects.unexpired().filter(pk=pk).first()
        try:
            if job is None:
                raise Http404
            if job.content_type and job.object_id:
                area = next(area for area in areas if area.model is job.content_type.model_class())
                area.enter(request, job.object_id, job.tab)
            if not may_see(request, job):
                raise Http404
        except Http404:
            page = render(request, "admin/workspace/jobs/gone.html", title="That job is not here")
            page.status_code = 404
            return page
        try:
            return view(request, job)
        except Dropped:
            return HttpResponseRedirect(job.get_absolute_url())
        except NoPlace:
            page = render(request, "admin/workspace/jobs/busy.html", title="The server is busy")
            page.status_code, page["Retry-After"] = 503, "10"
            return page

    # Django's own wrapper writes nothing, so Cancel gets through while a job holds SQLite's lock.
    return admin.AdminSite.admin_view(admin.site, respond)


def show(request: AdminRequest, job: Job) -> HttpResponseBase:
    if request.method == "POST" or request.GET:
        # A page that is shown here was drawn for the job's own address, where its forms and links belong.
        origin = urlsplit(job.address)
        query = request.GET.urlencode() or origin.query
        return HttpResponseRedirect(f"{origin.path}?{query}".removesuffix("?"), preserve_request=True)
    if _is_script_fetching(request, job) or _is_perishable(job):
        return download(request, job)
    if job.state == Job.State.DONE and result_of(job).kind != "file":
        return deliver(request, job)
    return _page(request, job, "admin/workspace/jobs/job.html")


def progress(request: AdminRequest, job: Job) -> HttpResponseBase:
    """The part of the page that its script fetches again and again."""
    return _page(request, job, "admin/workspace/jobs/progress.html")


def cancel(request: AdminRequest, job: Job) -> HttpResponseBase:
    if request.method == "POST" and _may_cancel(request, job):
        queue.cancel(job)
    return HttpResponseRedirect(job.get_absolute_url())


def download(request: AdminRequest, job: Job) -> HttpResponseBase:
    """A script that follows redirects ends with the answer or an error status, and never a progress page."""
    is_script = _is_script_fetching(request, job)
    if is_script and job.is_pending:
        wait_for(job, SCRIPT_WAITS, long_places)
        job = Job.objects.filter(pk=job.pk).first() or job
    if _is_perishable(job):
        # Its own address knows whether the page still holds.
        pulses.come_for(job)
        return HttpResponseRedirect(job.path)
    if job.state == Job.State.DONE:
        return deliver(request, job)
    if not is_script:
        return HttpResponseRedirect(job.get_absolute_url())
    if job.is_pending:
        # A new address each time, or the script would take this for a loop.
        return HttpResponseRedirect(f"{reverse('job_file', args=[job.pk])}?at={time.time():.0f}")
    page = _page(request, job, "admin/workspace/jobs/job.html")
    page.status_code = 409
    return page


def _is_script_fetching(request: AdminRequest, job: Job) -> bool:
    """A browser asks for HTML by name."""
    return job.method == "GET" and "text/html" not in request.headers.get("Accept", "")


def _is_perishable(job: Job) -> bool:
    return bool(job.result) and result_of(job).perishable


def _may_cancel(request: AdminRequest, job: Job) -> bool:
    return job.user_id == request.user.pk or request.frame.role >= Role.EDITOR


def _page(request: AdminRequest, job: Job, template: str) -> HttpResponseBase:
    back = request.frame.area.page_url(request.frame.subject, job.tab) if job.tab else reverse("admin:index")
    return render(
        request,
        template,
        title=job.title,
        job=job,
        back=back,
        progress=pulses.progress_of(job.attempt) if job.is_pending else None,
        lacks_worker=job.is_pending and not pulses.has_worker(),
        can_cancel=job.stage == Job.Stage.WORKING and _may_cancel(request, job),
        file=result_of(job) if job.state == Job.State.DONE else None,
    )
