"""Page by page: how long people take, and where they leave."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from django.db.models import Count, FloatField, Func

from analysis.design import Design, Page
from surveys.models import Response, Study, Version
from surveys.running.progress import page_order
from surveys.watching.counts import has_dropped_out, watched

# The same stage of the same item is one page here, whatever the condition or version.
Place = tuple[str, str, str]


class EpochSeconds(Func):
    """Django's own subtraction of times calls back into Python for every row on SQLite."""

    template = "date_part('epoch', %(expressions)s)"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="(julianday(%(expressions)s) * 86400)", **extra)


@dataclass
class PageFigures:
    page: Page
    submitted: int = 0
    median_seconds: float | None = None
    dropped: Counter[str] = field(default_factory=Counter)

    @property
    def all_dropped(self) -> int:
        return self.dropped.total()


def page_figures(study: Study, version: Version, simulated: bool) -> list[PageFigures]:
    designs = {each.pk: each.design for each in study.versions.filter(cohort=version.cohort).reverse()}
    figures = {place: PageFigures(page) for place, page in _places(designs).items()}
    people = watched(study, version, simulated).filter(version__in=designs)

    leavers = people.filter(has_dropped_out(study)).values_list("version", "group", "page_order", "position")
    for version_id, group, stored, position, count in leavers.annotate(count=Count("pk")):
        order = page_order(design := designs[version_id], group, stored)
        figures[_place(design.pages[order[min(position, len(order) - 1)]])].dropped[group] += count

    pages = Response.objects.filter(participant__in=people).values_list(
        "participant__version", "page", EpochSeconds("submitted_at") - EpochSeconds("shown_at")
    )
    by_page = defaultdict(list)
    for version_id, index, seconds in pages.iterator(10_000):
        by_page[version_id, index].append(seconds)
    by_place = defaultdict(list)
    for (version_id, index), times in by_page.items():
        by_place[_place(designs[version_id].pages[index])] += times
    for place, times in by_place.items():
        known = [seconds for seconds in times if seconds is not None]
        figures[place].submitted, figures[place].median_seconds = len(times), median(known) if known else None
    return list(figures.values())


def _place(page: Page) -> Place:
    return page.block, page.item, page.stage


def _places(designs: dict[int, Design]) -> dict[Place, Page]:
    """In the order met. Alternatives, such as the items of different sets, stay whole and side by side."""
    pages: dict[Place, Page] = {}
    starts: dict[tuple[str, str], int] = {}
    for design in designs.values():
        for group in design.groups:
            for position, index in enumerate(group.page_order):
                pages.setdefault(place := _place(design.pages[index]), design.pages[index])
                starts.setdefault(place[:2], position)
    return dict(sorted(pages.items(), key=lambda entry: starts[entry[0][:2]]))
