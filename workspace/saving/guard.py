"""The wrapper round every admin view.

Each form gets a ticket, by which a repeat is known. A form marked `data-guard` also carries a baseline of
what it showed. When it comes back, its page is drawn again to learn what is stored, and the view is handed
the merged values. A POST without these, such as a script's, reaches the view as it is.
"""

import copy
import functools
from collections.abc import Callable
from contextlib import suppress

from django.contrib.messages.storage import default_storage
from django.core.exceptions import PermissionDenied
from django.core.signing import BadSignature
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.template.response import SimpleTemplateResponse

from workspace.forms import ClashingData
from workspace.frame import View, render
from workspace.jobs.pulses import note_save
from workspace.saving.controls import DrawnForm
from workspace.saving.foresight import Save
from workspace.saving.locking import one_save_at_a_time
from workspace.saving.marking import BASELINE, PREVIEW, TICKET, Redrawn, editing_forms, marked
from workspace.saving.merging import Baseline, Merge, changes_to, merge
from workspace.saving.reads import Reads
from workspace.saving.submissions import StillRunning, act_once

Respond = Callable[[HttpRequest], HttpResponseBase]

DAMAGED = "Nothing was saved, because the form arrived damaged. Go back, copy what you typed, and reload."
STILL_RUNNING = (
    "This was already sent, and is still being done or was interrupted. "
    "See whether it took effect before you open the form again."
)


def guarded(view: View) -> View:
    @functools.wraps(view)
    def guard(request: HttpRequest, *args: object, **arguments: object) -> HttpResponseBase:
        def respond(request: HttpRequest) -> HttpResponseBase:
            response = view(request, *args, **arguments)
            frame = getattr(request, "frame", None)
            if frame and request.method == "POST" and "Location" in response:
                transaction.on_commit(lambda: note_save(frame.subject), robust=True)
            return response

        if request.method != "POST" or getattr(request, "in_job", False):
            return _marked(respond(request))
        if TICKET not in request.POST:
            # Its page may come back with typed values, which must not pass for stored ones.
            return respond(request)
        data = request.POST.copy()
        ticket, packed = data.get(TICKET, ""), data.get(BASELINE, "")
        for name in (TICKET, BASELINE):
            data.pop(name, None)
        _set(request, POST=data)
        try:
            return act_once(request, ticket, functools.partial(_act, request, respond, packed))
        except StillRunning:
            return _marked(_problem(request, STILL_RUNNING, status=409))

    return guard


def keeping_what_was_typed(view: View) -> View:
    """Wrap a view that sends anyone who is not logged in to the login page, which would drop their form."""

    @functools.wraps(view)
    def keep(request: HttpRequest, *args: object, **arguments: object) -> HttpResponseBase:
        if not request.user.is_authenticated and BASELINE in request.POST:
            with suppress(BadSignature):
                return _not_saved(request, Baseline.unpacked(request.POST.get(BASELINE, "")), status=403)
        return view(request, *args, **arguments)

    return keep


def _act(request: HttpRequest, respond: Respond, packed: str) -> HttpResponseBase:
    if not packed:
        return _marked(respond(request))
    try:
        baseline = Baseline.unpacked(packed)
    except BadSignature:
        return _marked(_problem(request, DAMAGED, status=400))
    if PREVIEW in request.POST:
        return _marked(respond(request), Redrawn(baseline))
    try:
        return _merge_and_save(request, respond, baseline)
    except PermissionDenied:
        return _marked(_not_saved(request, baseline, status=403))


def _merge_and_save(request: HttpRequest, respond: Respond, baseline: Baseline) -> HttpResponseBase:
    # Drawing is slow, so it comes before the lock, and is repeated only if what it read has changed.
    drawing, reads = _aside(request, "GET", QueryDict()), Reads()
    save = Save(name for change in changes_to(baseline.fields, request.POST) for name in change.names)
    with reads.noted(), save.in_hand():
        now = _drawn(drawing, respond, baseline.number)
    with one_save_at_a_time():
        if frame := getattr(drawing, "frame", None):
            frame.lock_subject()
        if not reads.still_hold():
            save = Save(save.changed_controls)
            with save.in_hand():
                now = _drawn(_aside(request, "GET", QueryDict()), respond, baseline.number)
        with save.in_hand():
            response, redrawn = _save(request, respond, baseline, now)
    return _marked(response, redrawn)


def _save(
    request: HttpRequest, respond: Respond, baseline: Baseline, now: DrawnForm | None
) -> tuple[HttpResponseBase, Redrawn | None]:
    if now is None:
        return _not_saved(request, baseline, status=404), None
    merged = merge(baseline, request.POST, now)
    # A page that comes back shows the merged values, so from then on the user's changes are those from `now`.
    redrawn = Redrawn(Baseline.of(now, baseline.number), merged.clashes)
    if merged.clashes:
        return _refuse(request, respond, merged, redrawn.baseline), redrawn
    _set(request, POST=merged.data, is_saving=True)
    with transaction.atomic():
        response = respond(request)
        if "Location" not in response:  # the form came back with errors
            transaction.set_rollback(True)
    return response, redrawn


def _not_saved(request: HttpRequest, baseline: Baseline, status: int) -> HttpResponse:
    """Return a page from which to copy what was typed into a form that is gone or locked."""
    changes = changes_to(baseline.fields, request.POST)
    page = render(request, "admin/workspace/gone.html", title="Nothing was saved", clashes=changes)
    page.status_code = status
    return page


def _drawn(request: HttpRequest, respond: Respond, number: int) -> DrawnForm | None:
    """Return the form as its page would show it now, or None if it is gone."""
    try:
        response = respond(request)
    except Http404:
        return None
    forms = editing_forms(_html_of(response))
    return forms[number] if number < len(forms) else None


def _refuse(request: HttpRequest, respond: Respond, merged: Merge, baseline: Baseline) -> HttpResponseBase:
    """Return a page that holds all that was typed, and save nothing."""
    data = ClashingData(mutable=True)
    for name, values in merged.data.lists():
        data.setlist(name, values)
    with transaction.atomic():
        response = respond(_aside(request, "POST", data))
        transaction.set_rollback(True)
    if "Location" not in response:
        return response
    # The view's form is no `EditForm`, and took the values. They wait on a page of their own.
    data.pop("csrfmiddlewaretoken", None)
    data[BASELINE] = baseline.packed()
    kept = [(name, value) for name, values in data.lists() for value in values]
    return render(
        request, "admin/workspace/clashing.html", title="Not saved yet", clashes=merged.clashes, kept=kept
    )


def _aside(request: HttpRequest, method: str, data: QueryDict) -> HttpRequest:
    """Return a copy of the request, whose view neither uses up the user's messages nor adds to them."""
    other = copy.copy(request)
    _set(other, method=method, POST=data, _messages=default_storage(other))
    return other


def _set(request: HttpRequest, **attributes: object) -> None:
    """Django's stubs take a request's values as fixed."""
    for name, value in attributes.items():
        setattr(request, name, value)


def _problem(request: HttpRequest, problem: str, status: int) -> HttpResponse:
    page = render(request, "admin/workspace/problem.html", problem=problem)
    page.status_code = status
    return page


def _html_of(response: HttpResponseBase) -> str:
    """Return the text of a page, and nothing for a download."""
    is_html = response.get("Content-Type", "").startswith("text/html")
    if not isinstance(response, HttpResponse) or not is_html or "Content-Disposition" in response:
        return ""
    if isinstance(response, SimpleTemplateResponse):
        response.render()
    return response.text


def _marked(response: HttpResponseBase, redrawn: Redrawn | None = None) -> HttpResponseBase:
    if isinstance(response, HttpResponse) and (page := _html_of(response)):
        response.content = marked(page, redrawn)
    return response
