from django import template

from workspace.frame import AdminRequest
from workspace.jobs.listing import listed_jobs

register = template.Library()


@register.inclusion_tag("admin/workspace/jobs/list.html")
def job_list(request: AdminRequest) -> dict[str, object]:
    jobs = listed_jobs(request) if request.user.is_staff else []
    jobs = [job for job in jobs if job.get_absolute_url() != request.path]
    return {"jobs": jobs, "pending": sum(job.is_pending for job in jobs)}
