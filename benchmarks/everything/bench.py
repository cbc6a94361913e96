"""A researcher with a browser and a terminal. Each thing that they do is a row.

A row that was not chosen is skipped, unless later rows have `needed` it.
"""

import io
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import unescape
from pathlib import Path
from typing import TYPE_CHECKING
from unittest.mock import patch
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test import Client

from analysis.errors import InputError
from benchmarks.everything.coverage import Coverage, view_at
from benchmarks.everything.meter import Meter, cpu_seconds
from tests.jobs import run_jobs
from tests.surveys.admin.pages import problems
from tests.workspace.saving.tabs import posting_forms
from workspace.jobs import starting
from workspace.models import Job
from workspace.saving.controls import DrawnForm

if TYPE_CHECKING:
    from django.test.client import _MonkeyPatchedWSGIResponse as Reply

Values = Mapping[str, object]


def values_in(form: str) -> dict[str, list[str]]:
    """Return what a browser would send, with the saving guard's ticket and baseline."""
    return {name: sent for field in DrawnForm(form).fields for name, sent in field.values.items()}


def _page_of(reply: "Reply") -> str:
    is_page = "html" in reply.get("Content-Type", "") and "Content-Disposition" not in reply
    body = reply.getvalue()
    return body.decode() if is_page else ""


class Bench:
    def __init__(self, meter: Meter, coverage: Coverage, folder: Path) -> None:
        self.meter, self.coverage, self.folder = meter, coverage, folder
        self.user = User.objects.create_superuser("researcher")
        self.colleague = User.objects.create_user("colleague", is_staff=True)
        self.client = Client(headers={"host": "localhost"})
        self.client.force_login(self.user)
        self.client.get("/admin/")  # Loads the views and the frame's templates.
        self._in_jobs = 0.0

    def call(self, name: str, work: Callable[[], object], *, needed: bool = False) -> None:
        if needed or self.meter.wants(name):
            try:
                with self.meter.timing(name):
                    work()
            except (InputError, CommandError) as error:
                self.meter.fail(name, str(error))

    def run(self, *lines: str, needed: bool = False) -> None:
        """A row is named after its command and any `# remark`. A `~` stands for a scratch folder."""
        for line in lines:
            command, _, remark = line.partition(" # ")
            name, *words = (word.replace("~", str(self.folder)) for word in shlex.split(command))

            def work(name: str = name, words: Sequence[str] = words) -> None:
                call_command(name, *words, stdout=io.StringIO(), stderr=io.StringIO())

            self.coverage.commands.add(name)
            self.call(f"{name} {remark}".strip(), work, needed=needed)

    def get(self, *urls: str, name: str = "") -> None:
        for url in urls:
            if self.meter.wants(row := name or f"GET {view_at(url)}"):
                self._timed(row, url, partial(self.client.get, url))

    def post(self, name: str, url: str, values: Values, *, needed: bool = False, stays: bool = False) -> str:
        """Return where it leads. Unless it `stays`, a page in reply means that the form was refused."""
        if not (needed or self.meter.wants(name)):
            return ""
        body, kind = urlencode(values, doseq=True), "application/x-www-form-urlencoded"
        self.coverage.posted.add(view_at(url))
        return self._timed(name, url, lambda: self.client.post(url, body, kind), may_stay=stays)

    def form(self, url: str, holding: str = "") -> str:
        """Return the page's first form that has these words, without timing it."""
        with patch.object(starting, "wait_briefly", self._do_job):
            page = _page_of(self.client.get(url))
        self.coverage.note_forms(url, page)
        return next((form for form in posting_forms(page) if holding in form), "")

    def send(
        self,
        name: str,
        url: str,
        changes: Values,
        *,
        holding: str = "",
        needed: bool = False,
        stays: bool = False,
    ) -> str:
        """Open the page, and time the sending of its form with these changes."""
        if not (needed or self.meter.wants(name)):
            return ""
        if not (form := self.form(url, holding)):
            self.meter.fail(name, f"{url} has no such form.")
            return ""
        action = re.match(r'<form[^>]* action="([^"]+)"', form)
        target = unescape(action[1]) if action else url
        return self.post(name, target, {**values_in(form), **changes}, needed=True, stays=stays)

    def upload(self, name: str, url: str, file: Path, changes: Values, field: str = "file") -> None:
        """Time an upload's three steps."""
        steps = [f"{name}: {step}" for step in ("upload", "preview", "confirm")]
        if not any(map(self.meter.wants, steps)):
            return
        sent = {**values_in(self.form(url)), field: SimpleUploadedFile(file.name, file.read_bytes())}
        if preview := self._timed(steps[0], url, lambda: self.client.post(url, sent), may_stay=False):
            self.get(preview, name=steps[1])
            self.send(steps[2], preview, {**changes, "confirm": "yes"})

    def _do_job(self, job: Job) -> None:
        start = cpu_seconds()
        run_jobs()
        self._in_jobs += cpu_seconds() - start

    def _timed(self, name: str, url: str, request: Callable[[], "Reply"], may_stay: bool = True) -> str:
        self._in_jobs = 0
        with patch.object(starting, "wait_briefly", self._do_job), self.meter.timing(name) as cost:
            reply = request()
            page = _page_of(reply)
        cost.in_request = cost.seconds - self._in_jobs
        self.coverage.requested.add(view_at(url))
        self.coverage.note_forms(url, page)
        said = messages.get_messages(reply.wsgi_request)
        errors = [str(message) for message in said if message.level == messages.ERROR]
        self.client.cookies.pop("messages", None)
        if errors or reply.status_code >= 400 or (page and not may_stay):
            reason = " ".join(errors) or (problems(reply) if page and not reply.streaming else "")
            self.meter.fail(name, f"answered {reply.status_code}. {reason[:300]}")
        return reply.get("Location", "")
