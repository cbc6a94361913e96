"""Asking a view again, in a job's process, what the user asked it."""

from collections.abc import Iterable
from io import BytesIO
from urllib.parse import unquote, urlsplit

from django.contrib.messages.storage.base import BaseStorage, Message
from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import resolve

from workspace.models import Job


class NewMessages(BaseStorage):
    def _get(self, *arguments: object, **options: object) -> tuple[list[Message], bool]:
        return [], True


class JobRequest(WSGIRequest):
    """The job's request, with its address, form and user. It has no files, cookies or session."""

    # Templates read this.
    in_job = True
    # The first request passed the check.
    csrf_processing_done = True

    def __init__(self, job: Job) -> None:
        address, body = urlsplit(job.address), job.form.encode()
        super().__init__(
            {
                "REQUEST_METHOD": job.method,
                "PATH_INFO": unquote(address.path, "iso-8859-1"),
                "QUERY_STRING": address.query,
                "HTTP_HOST": address.netloc,
                "CONTENT_TYPE": "application/x-www-form-urlencoded",
                "CONTENT_LENGTH": str(len(body)),
                "wsgi.url_scheme": address.scheme,
                "wsgi.input": BytesIO(body),
            }
        )
        assert job.user
        self.user = job.user
        self._messages = NewMessages(self)

    def respond(self) -> HttpResponseBase:
        """Call the view through admin and the frame, which check the user's access as it is by now."""
        match = self.resolver_match = resolve(self.path_info)
        response = match.func(self, *match.args, **match.kwargs)
        if isinstance(response, SimpleTemplateResponse):
            response.render()
        return response

    def messages(self) -> Iterable[Message]:
        return list(self._messages)
