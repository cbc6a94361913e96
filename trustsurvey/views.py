"""The health check, and the pages for requests that cannot be served."""

from django.core.exceptions import DisallowedHost
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from surveys.participant.replies import reply, try_again

PARTICIPANT_PATHS = ("/p/", "/s/")


def health(request: HttpRequest) -> HttpResponse:
    for _ in range(2):  # A kept connection may have died while idle.
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1 FROM surveys_version LIMIT 1")
        except Error:
            connection.close()
        else:
            return reply("ok\n")
    return reply("The database does not answer.\n", 503)


def problem(status: int, heading: str, advice: str) -> HttpResponse:
    context = {"language": "en", "heading": heading, "advice": advice}
    return reply(render_to_string("problem.html", context), status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = (
            "If you run this server, add the name in the address bar to TRUSTSURVEY_HOSTS and restart it."
        )
        return problem(400, "This server does not go by that name", advice)
    return problem(
        400, "We could not read that", "It was damaged or too large. Please go back and try again."
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "Your account does not allow it. Whoever shared this with you can give you more access."
    return problem(403, "You do not have access to this", advice)


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "Nothing was changed. Go back, reload the page and try again, with cookies allowed."
    return problem(403, "That form has expired", advice)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path_info.startswith(PARTICIPANT_PATHS):
        return try_again(request, 500)
    advice = "Please try again in a moment. If it happens again, the server's log has the cause."
    return problem(500, "Something went wrong on our side", advice)
