"""Each participant's submitted pages, with where in their own sequence each was shown."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from analysis.spec.design import Design
from surveys.exporting import queries
from surveys.exporting.studydata import StudyData
from surveys.participant.progress import page_order


class Slot(NamedTuple):
    # Counts items over the whole study, and within one run of a block. Zero on a page with no item.
    trial: int
    item_position: int


class PersonPages(NamedTuple):
    participant: str
    group: str
    version: int
    # False for an imported participant whose items were shuffled in an order that their file did not give.
    order_is_known: bool
    # By position in the participant's page order.
    slots: list[Slot]
    responses: list[queries.StoredPage]


def visits(data: StudyData) -> Iterator[PersonPages]:
    """Yield each participant who has submitted a page."""
    numbers = {version.pk: version.number for version in data.versions}

    @lru_cache(maxsize=1000)
    def sequence(number: int, group: str, stored_order: str) -> tuple[bool, list[Slot]]:
        design = data.designs[number]
        shuffled = any(run.shuffle and len(run.trials) > 1 for run in design.group(group).runs)
        return shuffled, _slots(design, group, stored_order)

    batches = zip(
        queries.batches(data, queries.PEOPLE), queries.batches(data, queries.RESPONSES), strict=True
    )
    for people, responses in batches:
        pages = {pk: list(rows) for pk, rows in groupby(responses, attrgetter("participant_id"))}
        for person in people:
            if person.id in pages:
                number, group = numbers[person.version_id], data.groups[person.version_id][person.group]
                shuffled, slots = sequence(number, group, person.page_order)
                known = bool(person.page_order) or not (shuffled and person.origin == "imported")
                yield PersonPages(person.code, group, number, known, slots, pages[person.id])


def _slots(design: Design, group: str, stored_order: str) -> list[Slot]:
    order = page_order(design, group, stored_order)
    slots: list[Slot] = []
    trial = 0
    for run in design.group(group).runs:
        start, length = len(slots), sum(map(len, run.trials))
        items = [design.pages[index].item for index in order[start : start + length]]
        for item_position, (item, pages) in enumerate(groupby(items), 1):
            slot = Slot(0, 0)
            if item:
                trial += 1
                slot = Slot(trial, item_position)
            slots.extend(slot for _ in pages)
    return slots
