"""One study's real or simulated participants, as they stood at one moment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.db.models import Count, Max, Min

from analysis.spec.design import Column, Design, Level, Page, Question, Value, all_columns
from surveys.draft.drafts import whole_draft
from surveys.models import Participant, Study, Version
from surveys.versions.freezing import freeze
from workspace.snapshot import snapshot

IDS_AT_ONCE = 1000

ExportTable = tuple[list[str], Iterable[Sequence[Any]]]


class StudyData:
    def __init__(self, study: Study, simulated: bool, alias: str, slow_measures: bool = False) -> None:
        self.slow_measures = slow_measures
        self.study, self.simulated, self.alias = study, simulated, alias
        self.measured: dict[str, dict[str, Value]] | None = None
        origins = [Participant.Origin.SIMULATED] if simulated else Participant.REAL_ORIGINS
        self.origins = [origin.value for origin in origins]
        people = Participant.objects.using(alias).filter(study=study, origin__in=self.origins)
        spans = list(people.values_list("version").annotate(Min("id"), Max("id"), Count("id")).order_by())
        self.size: int = sum(count for *_, count in spans)
        self._ids = [pk for _, first, last, _ in spans for pk in (first, last)]
        # A version that none of them took would only add empty columns.
        taken, versions = {pk for pk, *_ in spans}, list(Version.objects.using(alias).filter(study=study))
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
    def askings(self) -> dict[str, list[tuple[int, Page, Question, Column]]]:
        """For each column, every version and page that fills it."""
        askings = defaultdict(list)
        for number, design in self.designs.items():
            for page in design.pages:
                for question in page.questions:
                    for column in question.columns:
                        askings[column.name].append((number, page, question, column))
        return dict(askings)

    @cached_property
    def text_columns(self) -> set[str]:
        return {name for name in self.askings if Level.TEXT in self.levels(name)}

    def levels(self, name: str) -> set[Level]:
        """Return the column's levels, which are several where its question changed between versions."""
        return {column.level for _, _, _, column in self.askings[name]}

    def id_ranges(self) -> Iterator[tuple[int, int]]:
        """Reading range by range keeps memory flat, whatever plan the database picks."""
        for first in range(min(self._ids, default=1), max(self._ids, default=0) + 1, IDS_AT_ONCE):
            yield first, first + IDS_AT_ONCE - 1


@contextmanager
def open_study_data(
    study: Study, simulated: bool = False, slow_measures: bool = False
) -> Iterator[StudyData]:
    with snapshot() as alias:
        yield StudyData(study, simulated, alias, slow_measures)
