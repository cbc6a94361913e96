"""A server that many researchers have used for years."""

from unittest.mock import patch

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.module_loading import import_string

from benchmarks.everything.bench import Bench
from benchmarks.everything.documents import recruit, scale_study
from surveys.admin.frame import page_url
from surveys.models import LogEntry, Study, Summary
from surveys.monitor.summarizing import due_studies, summarize
from surveys.review.publishing import publish
from tests.jobs import run_jobs, run_upkeep
from workspace.jobs import starting
from workspace.jobs.housekeeping import delete_expired
from workspace.models import Job

PASSWORD = "four unguessable words here"
COUNTS = Summary.Kind.EXCLUSIONS


def server(bench: Bench, size: int) -> None:
    """At ten times: 80 open, refilling studies with 1,000 log entries each, and one with 100,000."""
    for number in range(8 * size):
        study = scale_study(f"study-{number}", blocks=1, items=2, groups=3, refill=True)
        publish(study)
        recruit(study, 4)
        _log(study, 1000)
    _log(study, 10_000 * size)
    bench.call("count every study's exclusions", run_upkeep, needed=True)
    for name in settings.UPKEEP:
        bench.call(f"ask what is due: {name.rpartition('.')[2]}", import_string(name).due)
    bench.call("delete what has expired", delete_expired)
    _log(study, 1)
    bench.call("count one study's exclusions", lambda: [summarize(COUNTS, pk) for pk in due_studies(COUNTS)])

    bench.get(reverse("admin:index"), reverse("admin:stimuli_collection_changelist"))
    bench.get(*(reverse(f"admin:surveys_study_{name}") for name in ("changelist", "add", "receive")))
    bench.get(*(page_url(study, name) for name in ("log", "watch", "recruit", "pay", "questionnaire_reuse")))
    bench.get(reverse("admin:app_list", args=["surveys"]), reverse("admin:jsi18n"))
    bench.send("start from an example", reverse("admin:surveys_study_add"), {"start": "example:trust-survey"})
    _follow_jobs(bench, study)
    bench.run("backup ~/backup", needed=bench.meter.wants("restore"))
    bench.run("restore ~/backup --replace")
    bench.client.force_login(bench.user)
    _manage_accounts(bench)


def _log(study: Study, entries: int) -> None:
    LogEntry.objects.bulk_create(LogEntry(study=study, action="Changed a setting") for _ in range(entries))


def _follow_jobs(bench: Bench, study: Study) -> None:
    def waiting_job(page: str) -> Job:
        with patch.object(starting, "wait_briefly"):
            bench.client.get(page_url(study, page))
        return Job.objects.pending().exclude(user=None).get()

    job = waiting_job("file")
    bench.get(job.get_absolute_url(), reverse("job_progress", args=[job.pk]))
    run_jobs()
    bench.get(reverse("job_file", args=[job.pk]))
    bench.post("cancel a job", reverse("job_cancel", args=[waiting_job("data_download").pk]), {})
    run_jobs()


def _manage_accounts(bench: Bench) -> None:
    def about(action: str) -> str:
        return reverse(f"admin:auth_user_{action}", args=[bench.colleague.pk])

    bench.get(reverse("admin:auth_user_changelist"), about("history"), about("change"), about("delete"))
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    bench.send("add a user", reverse("admin:auth_user_add"), {"username": "newcomer", **passwords})
    bench.send("save a user", about("change"), {"email": "colleague@example.org"})
    bench.send("set a password", about("password_change"), passwords)
    bench.send("delete a user", about("delete"), {})
    bench.post("log out", reverse("admin:logout"), {}, stays=True)
    user = User.objects.get(pk=bench.user.pk)
    user.set_password(PASSWORD)
    user.save()
    bench.post("log in", reverse("admin:login"), {"username": user.username, "password": PASSWORD})
    changed = {"old_password": PASSWORD, "new_password1": PASSWORD * 2, "new_password2": PASSWORD * 2}
    bench.client.force_login(user)
    bench.send("change one's password", reverse("admin:password_change"), changed)
    bench.get(reverse("admin:password_change_done"))
