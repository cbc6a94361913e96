"""The one endpoint of every task's script: it takes events, and answers live calls."""

import threading
from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse

from analysis.errors import InputError
from analysis.spec.design import Page
from surveys.events import MOST_BYTES_AT_ONCE, checked
from surveys.models.versions import design_with_digest
from surveys.participant.credentials import holder
from surveys.participant.progress import page_order
from surveys.participant.replies import HEADERS, participant_view
from surveys.records.eventstore import LogFullError, event_kinds, keep
from surveys.tasks import task_kinds

# Of a worker's threads, admin may take five and live calls two, so one is always left for pages.
LIVE_THREADS = 2
MOST_BYTES_ASKED = 20_000
_live_threads = threading.Semaphore(LIVE_THREADS)


def _json(content: Any, status: int = 200) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(content), "application/json", status, headers=HEADERS)


def _refusal(status: int, cause: object) -> HttpResponse:
    return _json({"error": str(cause)}, status)


@participant_view
def task_call(request: HttpRequest, secret: str) -> HttpResponse:
    if request.method != "POST" or (who := holder(secret)) is None:
        return _refusal(404, "Nothing is here.")
    left = _refusal(409, "That page has been left.")
    if who.status != "incomplete" or request.GET.get("page") != str(who.position):
        return left
    design = design_with_digest(who.digest)
    page = design.pages[page_order(design, who.group, who.page_order)[who.position]]
    if "ask" in request.GET:
        return live_call(request, page)
    if not (kinds := event_kinds(page)):
        return _refusal(400, "This page records no events.")
    if len(request.body) > MOST_BYTES_AT_ONCE:
        return _refusal(413, f"Send {MOST_BYTES_AT_ONCE:,} bytes at most.")
    try:
        return _json({}) if keep(who, checked(request.body, kinds)) else left
    except InputError as error:
        return _refusal(413 if isinstance(error, LogFullError) else 400, error)


def live_call(request: HttpRequest, page: Page) -> HttpResponse:
    if not page.task or not (kind := task_kinds()[page.task.kind]).is_live:
        return _refusal(400, "This page answers no calls.")
    if len(request.body) > MOST_BYTES_ASKED:
        return _refusal(413, f"Send {MOST_BYTES_ASKED:,} bytes at most.")
    try:
        question = msgspec.json.decode(request.body, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        return _refusal(400, error)
    if not _live_threads.acquire(blocking=False):
        return _refusal(429, "busy")
    try:
        return _json(kind.live(page.task.data, question))
    except InputError as error:
        return _refusal(400, error)
    finally:
        _live_threads.release()
