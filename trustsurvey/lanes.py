"""Participants take a short way through Django."""

import re
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.handlers.exception import response_for_exception
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.http import HttpRequest, HttpResponse
from django.middleware.security import SecurityMiddleware
from django.urls import get_resolver

from surveys.participant.replies import BareReply
from surveys.participant.views import step
from trustsurvey.addresses import PerMinute
from trustsurvey.middleware import content_policy, refusal
from trustsurvey.views import PARTICIPANT_PATHS

STEP_PATH = re.compile(r"/p/([^/]+)/")
STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}


class Application:
    def __init__(self) -> None:
        self.whole_site = WSGIHandler()
        self.participants = ParticipantLane()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if (path.startswith(PARTICIPANT_PATHS) and path.endswith("/")) or path == "/health/":
            return self.participants(environ, start_response)
        return self.whole_site(environ, start_response)


class ParticipantLane:
    """Participants' pages use no session, account or CSRF token, so they skip most of the middleware.

    What comes out the same for every request is worked out once.
    """

    def __init__(self) -> None:
        self.resolver = get_resolver()
        self.resolver.resolve("/health/")  # Loads every view now, so that the first visitor does not wait.
        self.empty_response = content_policy(lambda request: HttpResponse())
        self.security = SecurityMiddleware(self.empty_response)
        self.joins = PerMinute()
        self.allowed_host: str | None = None
        self.headers_by_scheme: dict[str | None, dict[str, str]] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = WSGIRequest(environ)
        try:
            answer = self._answer(request)
        except Exception as error:
            answer = response_for_exception(request, error)
        security_headers = self._security_headers(request)
        if not isinstance(answer, BareReply):
            return _send(answer, start_response, security_headers)
        start_response(STATUS_LINES[answer.status], list({**security_headers, **answer.headers}.items()))
        return [answer.html.encode()]

    def _answer(self, request: HttpRequest) -> BareReply | HttpResponse:
        to_https = self.security.process_request(request)
        if turned_away := to_https or refusal(request, self.joins):
            return turned_away
        path = request.path_info
        if path != "/health/":  # A load balancer asks by address.
            self._check_host(request)
        if found := STEP_PATH.fullmatch(path):  # Nearly every request is one.
            return step(request, secret=found[1])
        match = self.resolver.resolve(path)
        response: HttpResponse = match.func(request, **match.kwargs)
        return response

    def _check_host(self, request: HttpRequest) -> None:
        if self.allowed_host is None or request.META.get("HTTP_HOST") != self.allowed_host:
            self.allowed_host = request.get_host()

    def _security_headers(self, request: HttpRequest) -> Mapping[str, str]:
        """The headers that the whole site's middleware would add."""
        scheme = request.scheme
        if scheme not in self.headers_by_scheme:
            secured = self.security.process_response(request, self.empty_response(request))
            self.headers_by_scheme[scheme] = dict(secured.items())
        return self.headers_by_scheme[scheme]


def _send(response: HttpResponse, start_response: StartResponse, defaults: Mapping[str, str]) -> list[bytes]:
    """Starts the response and returns its body as a list, which the server sends whole, with its length."""
    headers = list({**defaults, **response.headers}.items())
    for cookie in response.cookies.values():
        headers.append(("Set-Cookie", cookie.OutputString()))
    start_response(f"{response.status_code} {response.reason_phrase}", headers)
    return [response.content]
