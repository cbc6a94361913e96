"""Each participant's submitted pages, with where in their own sequence each was shown."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from analysis.spec.design import Design
from surveys.exporting import queries
from surveys.exporting.studydata import StudyData


class Slot(NamedTuple):
    # Counts items over the whole study, and within one run of a block. Zero on a page with no item.
    trial: int
    item_position: int


class PersonPages(NamedTuple):
    participant: str
    group: str
    version: int
    # False for an imported participant whose items were shuffled by another tool.
    order_is_known: bool
    # By position in the participant's page order.
    slots: list[Slot]
    # Rows of `queries.RESPONSES`.
    responses: list[Any]


def visits(data: StudyData) -> Iterator[PersonPages]:
    numbers = {version.pk: version.number for version in data.versions}

    @lru_cache(maxsize=1000)
    def sequence(number: int, group: str, page_order: str) -> tuple[bool, list[Slot]]:
        design = data.designs[number]
        shuffled = any(run.shuffle and len(run.trials) > 1 for run in design.group(group).runs)
        return shuffled, _slots(design, group, page_order)

    batches = zip(
        queries.batches(data, queries.PEOPLE), queries.batches(data, queries.RESPONSES), strict=True
    )
    for people, responses in batches:
        pages = {participant: list(rows) for participant, rows in groupby(responses, itemgetter(0))}
        for participant, code, group, version, origin, page_order in people:
            if participant in pages:
                shuffled, slots = sequence(numbers[version], group, page_order)
                known = not (shuffled and origin == "imported")
                yield PersonPages(code, group, numbers[version], known, slots, pages[participant])


def _slots(design: Design, key: str, page_order: str) -> list[Slot]:
    group = design.group(key)
    order = list(map(int, page_order.split(","))) if page_order else group.page_order
    slots: list[Slot] = []
    trial = 0
    for run in group.runs:
        pages = order[len(slots) : len(slots) + sum(map(len, run.trials))]
        for position, (item, same) in enumerate(groupby(pages, lambda page: design.pages[page].item), 1):
            trial += bool(item)
            slots += [Slot(trial, position) if item else Slot(0, 0)] * len(list(same))
    return slots
