"""A study's Watch tab."""

from django.http import Http404, HttpResponse

from surveys.admin.frame import study_page
from surveys.models import Participant, Study
from surveys.monitor.overview import Overview
from surveys.monitor.pages import people_timed
from workspace.frame import AdminRequest, render

MOST_GROUP_COLUMNS = 6
NO_CURVES = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 30">
<text y="20" font-family="sans-serif" font-size="14">No ratings to plot yet.</text></svg>"""


@study_page("watch/", "watch", tab="Watch", order=60)
def watch(request: AdminRequest, study: Study) -> HttpResponse:
    simulated = "simulated" in request.GET
    figures = {}
    if study.current_version:
        figures = _figures(Overview(study, study.current_version, simulated), "refresh" in request.GET)
    has_simulated = study.participants.filter(origin=Participant.Origin.SIMULATED).exists()
    return render(
        request, "admin/study/recruit/watch.html", simulated=simulated, has_simulated=has_simulated, **figures
    )


def _figures(overview: Overview, refreshing: bool) -> dict[str, object]:
    # A large study's page comes at once, and its first refresh brings the exclusions and curves.
    pending = overview.is_slow_to_analyze and not refreshing
    if not pending:
        overview.count_exclusions()
    groups, total, pages = overview.counts.groups, overview.counts.total, overview.pages()
    compared = list(groups) if 1 < len(groups) <= MOST_GROUP_COLUMNS and total["dropped"] else []
    has_items = any(figures.page.item for figures in pages)
    return {
        "groups": list(groups.values()),
        "total": total,
        "pending": pending,
        "people_timed": people_timed(overview.version.design),
        "has_targets": any(group.target is not None for group in groups.values()),
        "compared": compared,
        "pages": [(page, [page.dropped[key] for key in compared]) for page in pages],
        "most_dropped": max((page.all_dropped for page in pages), default=0),
        "curves_mark": not pending and total["complete"] and has_items and overview.analysis_mark,
    }


@study_page("watch/curves.svg", "watch_curves", under="watch")
def curves(request: AdminRequest, study: Study) -> HttpResponse:
    if study.current_version is None:
        raise Http404
    svg = Overview(study, study.current_version, "simulated" in request.GET).curves()
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return HttpResponse(svg or NO_CURVES, "image/svg+xml", headers=policy)
