"""The design as a chart: each group's trials in order, with the pages that differ between groups marked."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import msgspec

from analysis.spec.design import Cue, Design, Group, Page, Task

LONGEST_UNFOLDED = 6


class Step(NamedTuple):
    # Counted from 1, in the group's order as designed.
    number: int
    page: Page
    differs: bool

    @property
    def aids(self) -> list[Cue | Task]:
        return [*self.page.cues, *([self.page.task] if self.page.task else [])]


class Trial(NamedTuple):
    steps: list[Step]
    shuffled: bool
    # How many like it follow, and are not drawn.
    more: int = 0

    @property
    def page(self) -> Page:
        return self.steps[0].page

    @property
    def differs(self) -> bool:
        return any(step.differs for step in self.steps)


def flow(design: Design) -> dict[str, list[Trial]]:
    """Return each group's trials, by its key. A page differs if it looks different or some group lacks it."""
    looks, seen_by = defaultdict(set), defaultdict(set)
    for page in design.pages:
        shown = msgspec.structs.replace(page, condition="", stimulus=None)
        looks[_slot(page)].add(msgspec.json.encode(shown))
    for group in design.groups:
        for index in group.page_order:
            seen_by[_slot(design.pages[index])].add(group.key)
    differing = {slot for slot in looks if len(looks[slot]) > 1 or len(seen_by[slot]) < len(design.groups)}
    return {group.key: list(_trials(design, group, differing)) for group in design.groups}


def _slot(page: Page) -> tuple[str, str, str]:
    """Return what makes pages the same page in different conditions."""
    return page.block, page.item, page.stage


def _trials(design: Design, group: Group, differing: set[tuple[str, str, str]]) -> Iterator[Trial]:
    number = 0
    for run in group.runs:
        trials = []
        for indexes in filter(None, run.trials):
            steps = []
            for index in indexes:
                number += 1
                page = design.pages[index]
                steps.append(Step(number, page, _slot(page) in differing))
            trials.append(Trial(steps, run.shuffle))
        for _, stretch in groupby(trials, lambda trial: trial.differs):
            yield from _folded(list(stretch))


def _folded(alike: list[Trial]) -> list[Trial]:
    """Return a long stretch of trials as its first two and its last."""
    if len(alike) <= LONGEST_UNFOLDED:
        return alike
    return [alike[0], alike[1]._replace(more=len(alike) - 3), alike[-1]]
