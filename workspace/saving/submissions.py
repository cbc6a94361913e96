"""A form that is sent twice acts once."""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from urllib.parse import unquote

from django.contrib import messages
from django.contrib.messages.storage.base import BaseStorage, Message
from django.db import models
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from workspace.models import Job

KEPT_FOR = timedelta(days=1)
PATIENCE_SECONDS = 30
PAUSE_SECONDS = 0.1


class Submission(models.Model):
    """A form that is being acted on, or that was."""

    digest = models.CharField(max_length=64, primary_key=True)  # of all that was sent
    ticket = models.CharField(max_length=64, db_index=True)  # names one drawing of the form
    created = models.DateTimeField(auto_now_add=True, db_index=True)
    destination = models.TextField(blank=True)  # empty until the work is done
    messages = models.JSONField(default=list)

    class Meta:
        default_permissions = ()


class StillRunning(Exception):
    """The first of two equal requests has not ended, or its worker died."""


def act_once(request: HttpRequest, ticket: str, act: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Return `act()`, unless this form was last sent with the same values. Then lead where that led.

    Only a success is remembered, and a success is a redirect. Previews and downloads can be repeated.
    """
    Submission.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()
    digest = _digest(request, ticket)
    _forget_if_job_came_to_nothing(digest)
    submission = _claim(digest, hashlib.sha256(ticket.encode()).hexdigest())
    if submission.destination:
        return _repeat(request, submission)
    earlier = len(_waiting_messages(request))
    try:
        response = act()
    except BaseException:
        submission.delete()
        raise
    said = _waiting_messages(request)[earlier:]
    if "Location" not in response or any(message.level == messages.ERROR for message in said):
        submission.delete()
        return response
    # Someone who goes back, sends other values, and then the first ones again, means it.
    Submission.objects.filter(ticket=submission.ticket).exclude(destination="").delete()
    submission.destination = response["Location"]
    submission.messages = [(message.level, str(message)) for message in said]
    submission.save()
    return response


def forget_submissions(leading_to: set[str]) -> None:
    """Delete those that led to an address with one of these names in it, which their messages may repeat."""
    for submission in Submission.objects.exclude(destination=""):
        if any(name in unquote(submission.destination) for name in leading_to):
            submission.delete()


def _forget_if_job_came_to_nothing(digest: str) -> None:
    if earlier := Submission.objects.filter(digest=digest).exclude(destination="").first():
        in_vain = Job.objects.filter(method="POST", state__in=[Job.State.CANCELLED, Job.State.FAILED])
        if any(job.get_absolute_url() == earlier.destination for job in in_vain.only("pk")):
            Submission.objects.filter(digest=digest, destination=earlier.destination).delete()


def _digest(request: HttpRequest, ticket: str) -> str:
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            content = hashlib.sha256()
            for chunk in upload.chunks():
                content.update(chunk)
            upload.seek(0)
            files.append((name, upload.name, content.hexdigest()))
    sent = [ticket, request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files]
    # Keyed, because a form may hold a password.
    return salted_hmac(__name__, json.dumps(sent), algorithm="sha256").hexdigest()


def _claim(digest: str, ticket: str) -> Submission:
    """Return a new submission, or the finished one with this digest. Wait for one that is under way."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        submission, is_new = Submission.objects.get_or_create(digest=digest, defaults={"ticket": ticket})
        if is_new or submission.destination:
            return submission
        if time.monotonic() >= deadline:
            raise StillRunning
        time.sleep(PAUSE_SECONDS)


def _repeat(request: HttpRequest, first: Submission) -> HttpResponseRedirect:
    # After a double click, the browser has dropped the first reply with its messages.
    waiting = {str(message) for message in _waiting_messages(request)}
    for level, text in first.messages:
        if text not in waiting:
            messages.add_message(request, level, text)
    messages.info(request, "That was sent twice, and done only the first time.")
    return HttpResponseRedirect(first.destination)


def _waiting_messages(request: HttpRequest) -> list[Message]:
    """Return the messages for the next page, and leave them for it."""
    storage = messages.get_messages(request)
    assert isinstance(storage, BaseStorage)
    waiting = list(storage)
    storage.used = False
    return waiting
