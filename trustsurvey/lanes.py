"""Participants take a short way through Django, and researchers cannot crowd them out."""

import threading
from collections.abc import Iterable, Iterator
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import get_resolver
from django.utils.module_loading import import_string

from trustsurvey.views import PARTICIPANT_PATHS, problem

# The most of a worker's threads that admin pages may take.
ADMIN_THREADS = 5


class Application:
    def __init__(self) -> None:
        self.whole_site = WSGIHandler()
        self.admin_threads = threading.Semaphore(ADMIN_THREADS)
        self.resolver = get_resolver()
        self.resolver.resolve("/health/")  # Loads every view now, so that the first visitor does not wait.
        self.short_way = convert_exception_to_response(self._view)
        for name in reversed(settings.PARTICIPANT_MIDDLEWARE):
            self.short_way = convert_exception_to_response(import_string(name)(self.short_way))

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if (path.startswith(PARTICIPANT_PATHS) and path.endswith("/")) or path == "/health/":
            response = self.short_way(WSGIRequest(environ))
            assert isinstance(response, HttpResponse)  # These views neither stream nor await.
            return _send(response, start_response)
        if not path.startswith("/admin/"):
            return self.whole_site(environ, start_response)
        if not self.admin_threads.acquire(blocking=False):
            advice = "Other exports or analyses are running. Nothing was changed. Reload in a moment."
            return _send(problem(503, "The server is busy", advice), start_response)
        try:
            return ResponseHoldingThread(self.whole_site(environ, start_response), self.admin_threads)
        except BaseException:
            self.admin_threads.release()
            raise

    def _view(self, request: HttpRequest) -> HttpResponse:
        if request.path_info != "/health/":  # A load balancer asks by address.
            request.get_host()
        match = self.resolver.resolve(request.path_info)
        return match.func(request, **match.kwargs)


class ResponseHoldingThread:
    """A download keeps its thread until it has been sent."""

    def __init__(self, response: HttpResponseBase, threads: threading.Semaphore) -> None:
        self.response, self.threads = response, threads

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.response)

    def close(self) -> None:
        self.threads.release()
        self.response.close()


def _send(response: HttpResponse, start_response: StartResponse) -> list[bytes]:
    """Starts the response and returns its body as a list, which the server sends whole, with its length."""
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    start_response(f"{response.status_code} {response.reason_phrase}", [*response.items(), *cookies])
    return [response.content]
