"""Admin's responses other than ordinary pages."""

from collections.abc import Iterable, Iterator

from django.http import HttpResponse, StreamingHttpResponse
from django.template.response import TemplateResponse
from django.utils.html import format_html
from django.utils.http import content_disposition_header

from analysis.errors import InputError


def text_file(
    content: str | Iterable[bytes], name: str, content_type: str, *, download: bool = True
) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(download, name) or ""}
    return HttpResponse(content, f"{content_type}; charset=utf-8", headers=headers)


def with_progress(page: TemplateResponse, steps: Iterable[int], total: int) -> StreamingHttpResponse:
    """Stream the page while `steps` run, which shows progress and keeps a proxy from timing out."""
    before, _, after = page.rendered_content.partition("<!-- progress -->")

    def parts() -> Iterator[str]:
        yield before
        done, shown = 0, -1
        try:
            for count in steps:
                done += count
                percent = 100 * done // total
                if percent > shown:
                    shown = percent
                    yield format_html('<progress aria-label="Done" max="100" value="{}"></progress>', percent)
        except InputError as error:
            # The rest of the page would tell of success.
            yield format_html('<p class="notice warn" role="alert">{}</p>', error)
        else:
            yield after

    return StreamingHttpResponse(parts(), headers={"X-Accel-Buffering": "no"})
