"""Page by page: how long people take, and where they leave."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import median

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Case, Count, FloatField, Func, Q, QuerySet, TextField, Value, When
from django.db.models.sql.compiler import SQLCompiler

from analysis.spec.design import Design, Page
from surveys.models import Participant, Response, Study, Version
from surveys.monitor.counts import watched
from surveys.participant.places import has_dropped_out
from surveys.participant.progress import page_order

# The same stage of the same item is one page here, whatever the condition or version.
Place = tuple[str, str, str]
MOST_PAGES_TIMED = 30_000


class EpochSeconds(Func):
    """A time as seconds. On SQLite, Django's own subtraction of times calls Python for every row."""

    template = "date_part('epoch', %(expressions)s)"
    output_field = FloatField()

    def as_sqlite(
        self, compiler: SQLCompiler, connection: BaseDatabaseWrapper, **extra: object
    ) -> tuple[str, tuple[str | int, ...]]:
        return self.as_sql(compiler, connection, template="(julianday(%(expressions)s) * 86400)")


@dataclass
class PageFigures:
    page: Page
    reached: int = 0
    median_seconds: float | None = None
    dropped: Counter[str] = field(default_factory=Counter)

    @property
    def all_dropped(self) -> int:
        return self.dropped.total()


def people_timed(design: Design) -> int:
    """Return how many of the latest participants the medians use. The limit bounds their cost."""
    return max(50, MOST_PAGES_TIMED // max(len(group.page_order) for group in design.groups))


def page_figures(study: Study, version: Version, simulated: bool) -> list[PageFigures]:
    designs = {each.pk: each.design for each in study.versions.filter(cohort=version.cohort).reverse()}
    figures = {place: PageFigures(page) for place, page in _places(designs).items()}
    by_index = {pk: [figures[_place(page)] for page in design.pages] for pk, design in designs.items()}
    people = watched(study, version, simulated).filter(version__in=designs)

    # A finisher has been through every page, so their own order need not be read.
    finished = Q(status=Participant.Status.COMPLETE)
    stored_order = Case(When(finished, then=Value("")), default="page_order", output_field=TextField())
    stops = people.values_list("version", "group", "status", "position", stored_order)
    counted = stops.annotate(count=Count("pk"), dropped=Count("pk", filter=has_dropped_out(study)))
    for version_id, group, status, position, stored, count, dropped in counted:
        order = page_order(designs[version_id], group, stored)
        met = order if status == Participant.Status.COMPLETE else order[: position + 1]
        for index in met:
            by_index[version_id][index].reached += count
        by_index[version_id][met[-1]].dropped[group] += dropped

    timed = people.filter(consented_at__isnull=False).order_by("-pk")[: people_timed(version.design)]
    for place, times in _page_times(timed, designs).items():
        figures[place].median_seconds = median(times)
    return list(figures.values())


def _page_times(people: QuerySet[Participant], designs: dict[int, Design]) -> dict[Place, list[float]]:
    pages = Response.objects.filter(participant__in=people, shown_at__isnull=False)
    duration = EpochSeconds("submitted_at") - EpochSeconds("shown_at")
    times = defaultdict(list)
    for version_id, index, seconds in pages.values_list("participant__version", "page", duration):
        times[_place(designs[version_id].pages[index])].append(seconds)
    return times


def _place(page: Page) -> Place:
    return page.block, page.item, page.stage


def _places(designs: dict[int, Design]) -> dict[Place, Page]:
    """Return a page for each place, in the order that people meet them.

    Alternatives, such as the items of different sets, stay whole and side by side.
    """
    pages: dict[Place, Page] = {}
    starts: dict[tuple[str, str], int] = {}
    for design in designs.values():
        for group in design.groups:
            for position, index in enumerate(group.page_order):
                page = design.pages[index]
                pages.setdefault(_place(page), page)
                starts.setdefault((page.block, page.item), position)
    in_order = sorted(pages.values(), key=lambda page: starts[page.block, page.item])
    return {_place(page): page for page in in_order}
