"""Admin's responses other than ordinary pages."""

from collections.abc import Iterable

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def text_file(
    content: str | Iterable[bytes], name: str, content_type: str, *, download: bool = True
) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(download, name) or ""}
    return HttpResponse(content, f"{content_type}; charset=utf-8", headers=headers)
