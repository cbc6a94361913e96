"""Who may see a job."""

from django.db.models import F, Q

from workspace.frame import AdminRequest, entered_frame
from workspace.jobs.lifetimes import REQUEST_WAITS
from workspace.models import Job

MOST_LISTED = 10


def may_see(request: AdminRequest, job: Job) -> bool:
    """The request has entered the frame of the job's subject, if that has one."""
    if not (job.shared or job.user_id == request.user.pk):
        return False
    if job.permission and not request.user.has_perm(job.permission):
        return False
    return job.object_id is None or request.frame.role >= job.role


def listed_jobs(request: AdminRequest) -> list[Job]:
    """Return the pending and slow jobs about the page's subject, or the user's own that have no subject."""
    if frame := entered_frame(request):
        jobs = Job.objects.about(frame.subject).filter(Q(shared=True) | Q(user=request.user))
    else:
        jobs = Job.objects.filter(object_id=None, user=request.user)
    jobs = jobs.unexpired().exclude(state__in=[Job.State.CANCELLED, Job.State.DROPPED])
    slow = jobs.filter(Q(ended=None) | Q(ended__gte=F("created") + REQUEST_WAITS))
    newest = slow.defer("form", "result").order_by(F("ended").desc(nulls_first=True))
    return [job for job in newest if may_see(request, job)][:MOST_LISTED]
