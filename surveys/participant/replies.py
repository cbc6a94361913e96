"""What every participant view has in common: its headers, and what it does when the database fails."""

import functools
import logging
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from django.db import DatabaseError, InterfaceError, connections
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.template.loader import render_to_string
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt

logger = logging.getLogger(__name__)
HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
HTML = "text/html; charset=utf-8"
METHODS = ("GET", "HEAD", "POST")
Answer = TypeVar("Answer")


class BareReply(NamedTuple):
    """A page or a redirect with the usual headers. It is far cheaper to make and send than a response."""

    status: int
    html: str = ""
    location: str = ""

    @property
    def headers(self) -> dict[str, str]:
        headers = {**HEADERS, "Content-Type": HTML}
        if self.location:
            headers["Location"] = self.location
        return headers

    def as_response(self) -> HttpResponse:
        return HttpResponse(self.html.encode(), status=self.status, headers=self.headers)


def reply(html: str, status: int = 200) -> HttpResponse:
    return BareReply(status, html).as_response()


def go_to(location: str) -> HttpResponse:
    return BareReply(303, location=location).as_response()


def reply_without_study(request: HttpRequest, template: str, status: int, **context: object) -> HttpResponse:
    """Renders a page in the browser's language, since the study's is not known."""
    language = translation.get_language_from_request(request)
    with translation.override(language):
        return reply(render_to_string(f"survey/{template}.html", {"language": language, **context}), status)


def try_again(request: HttpRequest, status: int) -> HttpResponse:
    """Returns a page that holds what was sent, with a button to send it again."""
    kept = [(name, value) for name, values in request.POST.lists() for value in values]
    return reply_without_study(request, "retry", status, kept=kept, was_post=request.method == "POST")


def participant_view(view: Callable[..., Answer]) -> Callable[..., Answer | HttpResponse]:
    """The URL or nonce is the credential, so there is no CSRF token. Every view is safe to repeat."""

    @csrf_exempt
    @functools.wraps(view)
    def guarded(request: HttpRequest, **parts: str) -> Answer | HttpResponse:
        if request.method not in METHODS:
            return HttpResponseNotAllowed(METHODS)
        # A kept connection may have died while idle, so one failure earns one try on a new connection.
        for _ in range(2):
            try:
                return view(request, **parts)
            except (DatabaseError, InterfaceError) as error:
                logger.error("The database failed in %s: %s", view.__name__, str(error).partition("\n")[0])
                for connection in connections.all(initialized_only=True):
                    if not connection.in_atomic_block:
                        connection.close()
        return try_again(request, 503)

    return guarded
