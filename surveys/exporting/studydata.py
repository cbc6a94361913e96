"""One study's real or simulated participants, as they stood at one moment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Max, Min

from analysis.spec.design import Column, Design, Level, Page, Question, Value, all_columns
from surveys.draft.drafts import whole_draft
from surveys.models import Participant, Study, Version
from surveys.versions.freezing import freeze
from workspace.snapshot import snapshot

IDS_AT_ONCE = 1000

ExportTable = tuple[list[str], Iterable[Sequence[object]]]


class Asking(NamedTuple):
    """One place where a column is filled."""

    version: int
    page: Page
    question: Question
    column: Column


class StudyData:
    def __init__(self, study: Study, simulated: bool, alias: str, slow_measures: bool = False) -> None:
        self.slow_measures = slow_measures
        self.study, self.simulated, self.alias = study, simulated, alias
        # Filled by `measures_of`, when a table first needs it.
        self.measured: dict[str, dict[str, Value]] | None = None
        origins = [Participant.Origin.SIMULATED] if simulated else Participant.REAL_ORIGINS
        self.origins = [origin.value for origin in origins]
        people = Participant.objects.using(alias).filter(study=study, origin__in=self.origins)
        by_version = people.values("version").annotate(first=Min("id"), last=Max("id"), size=Count("id"))
        spans = list(by_version.order_by())
        self.size: int = sum(span["size"] for span in spans)
        self._first_id: int = min((span["first"] for span in spans), default=1)
        self._last_id: int = max((span["last"] for span in spans), default=0)
        # A version that none of them took would only add empty columns.
        taken = {span["version"] for span in spans}
        versions = list(Version.objects.using(alias).filter(study=study))
        self.versions = [version for version in versions if version.pk in taken or version is versions[-1]]

    @cached_property
    def designs(self) -> dict[int, Design]:
        """By version number. A study that was never published has its draft's."""
        if self.versions:
            return {version.number: version.design for version in self.versions}
        design, _ = freeze(whole_draft(self.study))
        return {1: design}

    @cached_property
    def columns(self) -> dict[str, tuple[Page, Question, Column]]:
        return all_columns(list(self.designs.values()))

    @cached_property
    def askings(self) -> dict[str, list[Asking]]:
        """For each column, every version and page that fills it."""
        askings = defaultdict(list)
        for number, design in self.designs.items():
            for page in design.pages:
                for question in page.questions:
                    for column in question.columns:
                        askings[column.name].append(Asking(number, page, question, column))
        return dict(askings)

    @cached_property
    def text_columns(self) -> set[str]:
        return {name for name in self.askings if Level.TEXT in self.levels(name)}

    def levels(self, name: str) -> set[Level]:
        """Return the column's levels, which are several where its question changed between versions."""
        return {asking.column.level for asking in self.askings[name]}

    def id_ranges(self) -> Iterator[tuple[int, int]]:
        """Yield ranges of participants' IDs. Reading by range keeps memory flat on any database."""
        for first in range(self._first_id, self._last_id + 1, IDS_AT_ONCE):
            yield first, first + IDS_AT_ONCE - 1


@contextmanager
def open_study_data(
    study: Study, simulated: bool = False, slow_measures: bool = False
) -> Iterator[StudyData]:
    with snapshot() as alias:
        yield StudyData(study, simulated, alias, slow_measures)
