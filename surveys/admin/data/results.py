"""The Results tab: the same report as `analyze` writes, and its downloads."""

import io
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from django.http import FileResponse, Http404, HttpResponse
from django.utils.http import urlencode
from django.utils.safestring import mark_safe

from surveys.admin.frame import page_url, study_page
from surveys.measures.gaps import gaps_in_measures
from surveys.models import Participant, Study
from surveys.results.datasets import load_dataset
from workspace.frame import AdminRequest, render

if TYPE_CHECKING:
    from analysis.report import Report


def _report(study: Study, simulated: bool) -> "Report":
    from analysis.report import Report  # pandas must not load with the server

    return Report(load_dataset(study, simulated))


@study_page("results/", "results", tab="Results", order=70)
def results(request: AdminRequest, study: Study) -> HttpResponse:
    from analysis.report import html

    people = study.participants
    has_simulated = people.filter(origin=Participant.Origin.SIMULATED).exists()
    asked = request.GET.get("simulated")
    nobody_real = not people.filter(origin__in=Participant.REAL_ORIGINS).exists()
    simulated_by_default = has_simulated and nobody_real
    simulated = simulated_by_default if asked is None else asked == "1"

    def link(path: str) -> str:
        query = urlencode([("name", path), ("simulated", "1" if simulated else "0")])
        return f"{page_url(study, 'results_file')}?{query}"

    body = html.body(_report(study, simulated), lambda block, kind: link(block.path(kind)))
    return render(
        request,
        "admin/study/data/results.html",
        report=mark_safe(body),
        gaps=gaps_in_measures(study, simulated),
        simulated=simulated,
        has_simulated=has_simulated,
        report_url=link("report.html"),
        zip_url=link("results.zip"),
    )


@study_page("results/file/", "results_file", under="results")
def results_file(request: AdminRequest, study: Study) -> FileResponse:
    name, simulated = request.GET.get("name", "report.html"), request.GET.get("simulated") == "1"
    report = _report(study, simulated)
    if name == "report.html":
        content = report.html().encode()
    elif name == "results.zip":
        content = _zipped(report)
    elif name in report.files:
        block, kind = report.files[name]
        content = block.render(kind)
    else:
        raise Http404
    prefix = f"{study.slug}-simulated" if simulated else study.slug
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
