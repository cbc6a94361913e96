"""The report as HTML: a whole page, or the same body for a page of admin."""

import base64
import functools
from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from analysis.report.blocks import Figure, ReportTable
from analysis.report.contents import Contents

MEDIA_TYPES = {
    "csv": "text/csv",
    "tex": "application/x-tex",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "png": "image/png",
}
Link = Callable[[ReportTable | Figure, str], str]


@functools.cache
def _templates() -> Environment:
    loader = PackageLoader("analysis.report")
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def embedded(block: ReportTable | Figure, kind: str) -> str:
    """Return an address that holds the file itself."""
    return f"data:{MEDIA_TYPES[kind]};base64,{base64.b64encode(block.render(kind)).decode()}"


def body(report: Contents, link: Link) -> str:
    """Return HTML with no script and no inline style. `link` gives the address of each download."""
    return _templates().get_template("body.html").render(report=report, link=link, embedded=embedded)


def page(report: Contents) -> str:
    return _templates().get_template("page.html").render(report=report, body=body(report, embedded))
