"""What every participant view has in common: its headers, and what it does when the database fails."""

import functools
import logging
from collections.abc import Callable

from django.db import DatabaseError, InterfaceError, connections
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

logger = logging.getLogger(__name__)
HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
HTML = "text/html; charset=utf-8"


def reply(html: str, status: int = 200) -> HttpResponse:
    return HttpResponse(html.encode(), HTML, status, headers=HEADERS)


def go_to(location: str) -> HttpResponse:
    return HttpResponse(content_type=HTML, status=303, headers={**HEADERS, "Location": location})


def reply_without_study(request: HttpRequest, template: str, status: int, **context: object) -> HttpResponse:
    """Renders a page in the browser's language, since the study's is not known."""
    language = translation.get_language_from_request(request)
    with translation.override(language):
        return reply(render_to_string(f"survey/{template}.html", {"language": language, **context}), status)


def try_again(request: HttpRequest, status: int) -> HttpResponse:
    """Returns a page that holds what was sent, with a button to send it again."""
    kept = [(name, value) for name, values in request.POST.lists() for value in values]
    return reply_without_study(request, "retry", status, kept=kept, was_post=request.method == "POST")


def participant_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """The URL or nonce is the credential, so there is no CSRF token. Every view is safe to repeat."""

    @csrf_exempt
    @require_http_methods(["GET", "HEAD", "POST"])
    @functools.wraps(view)
    def guarded(request: HttpRequest, **parts: str) -> HttpResponse:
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
