"""The Results tab: the same report as `analyze` writes, and its downloads."""

import hashlib
import io
import tempfile
import zipfile
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from django.contrib import messages
from django.http import FileResponse, HttpResponse, HttpResponseBase, HttpResponseNotFound
from django.utils.http import urlencode
from django.utils.safestring import mark_safe

from surveys.admin.data.keys import job_key
from surveys.admin.frame import page_url, study_page
from surveys.models import Participant, Study
from surveys.results.datasets import load_report
from workspace.frame import AdminRequest, render
from workspace.jobs.starting import in_background
from workspace.progress import progress_bar, stretch

if TYPE_CHECKING:
    from analysis.report import Report

NEWER = "The results have changed since that page was drawn, so the file is newer than the page."
# The parts of a job's progress at which the data has been read, and the tables worked out.
READ, ANALYZED = 0.45, 0.6


@study_page("results/", "results", tab="Results", order=70)
def results(request: AdminRequest, study: Study) -> HttpResponseBase:
    work = partial(_page, request, study)
    return in_background(request, "Working out results", work, key=job_key(request, study), perishable=True)


def _page(request: AdminRequest, study: Study) -> HttpResponse:
    from analysis.report import html
    from analysis.report.blocks import Figure

    people = study.participants
    has_simulated = people.filter(origin=Participant.Origin.SIMULATED).exists()
    asked = request.GET.get("simulated")
    nobody_real = not people.filter(origin__in=Participant.REAL_ORIGINS).exists()
    simulated_by_default = has_simulated and nobody_real
    simulated = simulated_by_default if asked is None else asked == "1"
    report, digest = _analyzed(study, simulated)

    def link(path: str) -> str:
        query = urlencode({"name": path, "simulated": "1" if simulated else "0", "as_on_page": digest})
        return f"{page_url(study, 'results_file')}?{query}"

    with stretch(ANALYZED, 1, "Drawing"):
        for figure in progress_bar("figures", [each for each in report.exhibits if isinstance(each, Figure)]):
            figure.render("svg")
    return render(
        request,
        "admin/study/data/results.html",
        report=mark_safe(html.body(report, lambda block, kind: link(block.path(kind)))),
        simulated=simulated,
        has_simulated=has_simulated,
        report_url=link("report.html"),
        zip_url=link("results.zip"),
    )


def _analyzed(study: Study, simulated: bool) -> tuple["Report", str]:
    """Return the report, and a digest of all that its tables say."""
    from analysis.report.blocks import ReportTable  # pandas must not load with the server

    with stretch(0, READ, "Reading"):
        report = load_report(study, simulated)
    with stretch(READ, ANALYZED, "Analyzing"):
        tables = [each.render("tex") for each in report.exhibits if isinstance(each, ReportTable)]
    return report, hashlib.sha256(b"".join(tables)).hexdigest()[:16]


@study_page("results/file/", "results_file", under="results")
def results_file(request: AdminRequest, study: Study) -> HttpResponseBase:
    work = partial(_file, request, study)
    return in_background(request, "Writing results", work, shared=True, key=job_key(request, study))


def _file(request: AdminRequest, study: Study) -> HttpResponseBase:
    name, simulated = request.GET.get("name", "report.html"), request.GET.get("simulated") == "1"
    report, digest = _analyzed(study, simulated)
    if name in ("report.html", "results.zip"):
        with stretch(ANALYZED, 1, "Drawing"):
            for exhibit in progress_bar("tables and figures", report.exhibits):
                exhibit.render_all()  # A figure keeps what it has drawn.
        content = report.html().encode() if name == "report.html" else _zipped(report)
    elif name in report.files:
        block, kind = report.files[name]
        content = block.render(kind)
    else:
        return HttpResponseNotFound("The results have no such file. Reload their page.", "text/plain")
    prefix = f"{study.slug}-simulated" if simulated else study.slug
    if request.GET.get("as_on_page", digest) != digest:
        prefix += "-newer-than-page"
        messages.warning(request, NEWER)
    filename = f"{prefix}-{Path(name).name}"
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=filename)


def _zipped(report: "Report") -> bytes:
    stream = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        report.write(folder)
        for path in sorted(Path(folder).rglob("[!.]*.*")):
            archive.write(path, path.relative_to(folder))
    return stream.getvalue()


@study_page("results/report.css", "results_style", under="results")
def results_style(request: AdminRequest, study: Study) -> HttpResponse:
    """Serve the report's stylesheet. It is no static file, since a saved report carries it inside."""
    return HttpResponse((files("analysis") / "report/templates/report.css").read_bytes(), "text/css")
