"""A study's pages as they are measured: with the newest gold standard, and a hash of their code and data."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from analysis.spec.design import Design, Page
from surveys.measures.code import code_digest
from surveys.measures.trials import TaskPage
from surveys.plugins import JsonObject
from surveys.tasks import task_kinds


class NewestGold:
    """Participants never see a gold standard, so one that is made, mended or removed later counts for all."""

    def __init__(self, newest: Design) -> None:
        self._datas: dict[tuple[str, str], list[JsonObject]] = defaultdict(list)
        for page in newest.pages:
            if page.task:
                self._datas[page.item_identity, page.task.kind].append(page.task.data)

    def applied_to(self, page: Page) -> Page:
        task = page.task
        if task is None or not task_kinds()[task.kind].has_gold:
            return page
        data = task_kinds()[task.kind].with_gold_of(task.data, self._datas[page.item_identity, task.kind])
        return replace(page, task=replace(task, data=data))


class VersionPages:
    """One version's pages with a task. Each is prepared when someone is first found to have submitted it."""

    def __init__(self, design: Design, gold: NewestGold) -> None:
        self.design, self._gold = design, gold
        self._pages: dict[int, TaskPage | None] = {}
        self._digests: dict[int, bytes] = {}

    def task_page(self, index: int) -> TaskPage | None:
        if index not in self._pages:
            page = self._gold.applied_to(self.design.pages[index])
            self._pages[index] = TaskPage(page, page.task) if page.task else None
        return self._pages[index]

    def digest(self, index: int, page: TaskPage) -> bytes:
        """Return a hash of all that the page's measures depend on, but for the participant's own work."""
        if index not in self._digests:
            facts = code_digest(page.kind.__module__), page.item, page.task.prefix, page.task.data
            self._digests[index] = hashlib.sha256(msgspec.json.encode(facts)).digest()
        return self._digests[index]


def pages_by_version(designs: Mapping[int, Design], newest: Design) -> dict[int, VersionPages]:
    gold = NewestGold(newest)
    return {key: VersionPages(design, gold) for key, design in designs.items()}
