"""One study's real or simulated participants, as they stood at one moment."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Max, Min

from analysis.design import Column, Design, Page, Question, all_columns
from surveys.models import Participant, Study, Version
from surveys.snapshot import snapshot

IDS_AT_ONCE = 1000

Table = tuple[list[str], Iterable[Sequence[Any]]]


@dataclass
class Dataset:
    study: Study
    simulated: bool
    alias: str
    versions: list[Version]

    @property
    def origins(self) -> list[str]:
        origins = [Participant.Origin.SIMULATED] if self.simulated else Participant.REAL_ORIGINS
        return [origin.value for origin in origins]

    @cached_property
    def designs(self) -> dict[int, Design]:
        return {version.number: version.design for version in self.versions}

    @cached_property
    def columns(self) -> dict[str, tuple[Page, Question, Column]]:
        return all_columns(list(self.designs.values()))

    @cached_property
    def text_columns(self) -> set[str]:
        pages = (page for design in self.designs.values() for page in design.pages)
        return {question.name for page in pages for question in page.questions if question.kind == "text"}

    @cached_property
    def _extent(self) -> dict[str, int]:
        everyone = Participant.objects.using(self.alias).filter(study=self.study)
        return everyone.aggregate(first=Min("id", default=1), last=Max("id", default=0))

    def id_ranges(self) -> Iterator[tuple[int, int]]:
        """Reading range by range keeps memory flat, whatever plan the database picks."""
        for first in range(self._extent["first"], self._extent["last"] + 1, IDS_AT_ONCE):
            yield first, first + IDS_AT_ONCE - 1


@contextmanager
def open_dataset(study: Study, simulated: bool = False) -> Iterator[Dataset]:
    with snapshot() as alias:
        yield Dataset(study, simulated, alias, list(Version.objects.using(alias).filter(study=study)))
