"""The content security policy, and limits on what a visitor may send."""

from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse

from surveys.participant.replies import try_again
from trustsurvey.addresses import PerMinute, client_address
from trustsurvey.views import problem
from workspace.uploads import MOST_UPLOADED_BYTES

View = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
# Figures are drawn inline, with their styles.
ADMIN_POLICY = f"{POLICY}; style-src 'self' 'unsafe-inline'; img-src 'self' data:"


def content_policy(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        policy = ADMIN_POLICY if request.path_info.startswith("/admin/") else POLICY
        response.setdefault("Content-Security-Policy", policy)
        return response

    return respond


def limits(get_response: View) -> View:
    joins = PerMinute()

    def respond(request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return get_response(request)
        if limit := _exceeded_size(request):
            return problem(
                413, "That is too much to send", f"The limit is {limit / 10**6:g} MB. Go back and send less."
            )
        if "HTTP_TRANSFER_ENCODING" in request.META:  # Django would take the form for an empty one.
            return problem(411, "We could not read that", "Nothing was saved. Send it with a Content-Length.")
        if _cut_short(request):
            return problem(400, "Only part of that arrived", "Nothing was saved. Go back and send it again.")
        if (
            request.path_info.startswith("/s/")
            and joins.count(client_address(request)) > settings.JOINS_PER_MINUTE
        ):
            return try_again(request, 429)
        return get_response(request)

    return respond


def _announced_size(request: HttpRequest) -> int:
    length = str(request.META.get("CONTENT_LENGTH", ""))
    return int(length) if length.isdecimal() else 0


def _cut_short(request: HttpRequest) -> bool:
    """Whether less arrived than was announced. Django would take even half an answer for the whole form."""
    size = _announced_size(request)
    return 0 < size <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE and len(request.body) < size


def _exceeded_size(request: HttpRequest) -> int | None:
    """The limit that the request exceeds, if any. Django sets none on files, so one could fill the disk."""
    size, limit = _announced_size(request), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if size <= limit:
        return None
    if hasattr(request, "user") and request.user.is_staff:
        # The form's own limit, which names the file, speaks first.
        limit += MOST_UPLOADED_BYTES
    return limit if size > limit else None


def live_connection(get_response: View) -> View:
    """Drops a kept connection that died in a database restart. Participant views retry, which costs less."""

    def respond(request: HttpRequest) -> HttpResponse:
        if connection.connection and not connection.in_atomic_block and not connection.is_usable():
            connection.close()
        return get_response(request)

    return respond
