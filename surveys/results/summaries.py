"""Single results, for pages that do not need the whole report. Each loads pandas."""

from analysis.results.flow import per_group
from surveys.models import Study
from surveys.results.datasets import load_dataset


def excluded_counts(study: Study, simulated: bool = False, holding_places: bool = False) -> dict[str, int]:
    """Return, for each group of the current cohort, how many finishers the plan excludes."""
    data = load_dataset(study, simulated)
    excluded = data.scorer.finished & ~data.exclusions.analyzed
    if holding_places:
        holders = study.participants.filter(tally__isnull=False).values_list("code", flat=True)
        excluded &= data.people["participant"].isin(list(holders)).to_numpy()
    return dict(zip(data.scorer.groups, per_group(data, excluded), strict=True))


def curves_svg(study: Study, simulated: bool = False) -> str:
    """Return the curves, or nothing if there are none. The SVG has inline styles, so show it as an image."""
    from analysis.report import Report

    figure = Report(load_dataset(study, simulated)).curves_figure
    return figure.render("svg").decode() if figure else ""
