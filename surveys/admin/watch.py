"""A study's Watch tab."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse

from surveys.admin.frame import render, study_page
from surveys.models import Participant, Study
from surveys.watching.overview import Overview

MOST_GROUP_COLUMNS = 6


@study_page("watch/", "watch", tab="Watch", order=60)
def watch(request: HttpRequest, study: Study) -> HttpResponse:
    simulated = "simulated" in request.GET
    figures = _figures(Overview(study, study.current_version, simulated)) if study.current_version else {}
    has_simulated = study.participants.filter(origin=Participant.Origin.SIMULATED).exists()
    return render(
        request, "admin/recruit/watch.html", simulated=simulated, has_simulated=has_simulated, **figures
    )


def _figures(overview: Overview) -> dict[str, Any]:
    groups, total = overview.counts.groups, overview.counts.total
    excluded, pages = overview.excluded(), overview.pages()
    for key, group in groups.items():
        group.counts["excluded"] = excluded.get(key, 0)
    compared = list(groups) if 1 < len(groups) <= MOST_GROUP_COLUMNS and total["dropped"] else []
    return {
        "groups": list(groups.values()),
        "total": overview.counts.total,
        "has_targets": any(group.target is not None for group in groups.values()),
        "compared": compared,
        "pages": [(page, [page.dropped[key] for key in compared]) for page in pages],
        "most_dropped": max((page.all_dropped for page in pages), default=0),
        "curves_mark": total["complete"] and overview.study.curves.exists() and overview.analysis_mark,
    }


@study_page("watch/curves.svg", "watch_curves", under="watch")
def curves(request: HttpRequest, study: Study) -> HttpResponse:
    if study.current_version is None:
        raise Http404
    svg = Overview(study, study.current_version, "simulated" in request.GET).curves()
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return HttpResponse(svg, "image/svg+xml", headers=policy)
