"""Tasks' measures, computed from what was stored, so that a corrected definition corrects old data too."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from analysis.spec.design import Design, Page, Task, Value
from surveys.exporting.studydata import StudyData
from surveys.exporting.times import seconds_between
from surveys.exporting.visits import PersonPages, visits
from surveys.records.eventstore import event_kinds, stored_events
from surveys.tasks import Work, task_kinds, work_on

# Reading a log is slow, and a submitted page never changes. So a process keeps what it has measured.
_remembered: dict[bytes, bytes] = {}
MOST_REMEMBERED = 5000


def measure_keys(data: StudyData) -> dict[str, str]:
    """With their descriptions."""
    return {
        question.key: question.text
        for _, question, _ in data.columns.values()
        if question.source == "measure"
    }


def measures_of(data: StudyData) -> dict[str, dict[str, Value]]:
    """By participant and column. Worked out once for all the files of an export."""
    if data.measured is None:
        data.measured = {}
        if measure_keys(data):
            measurers = measurers_of(data)
            digests = {version.number: version.digest + data.versions[-1].digest for version in data.versions}
            for visit in visits(data):
                data.measured[visit.participant] = _measured(
                    measurers[visit.version], digests[visit.version], visit
                )
    return data.measured


def _measured(measurer: "Measurer", digest: str, visit: PersonPages) -> dict[str, Value]:
    if not measurer.logged:
        return dict(measurer.of(visit.responses))
    key = hashlib.sha256(msgspec.json.encode([digest, measurer.can_wait, visit.responses])).digest()
    if (packed := _remembered.get(key)) is None:
        packed = msgspec.msgpack.encode(dict(measurer.of(visit.responses)))
        if len(_remembered) >= MOST_REMEMBERED:
            _remembered.popitem()  # The newest goes, so a study larger than this still finds the rest.
        _remembered[key] = packed
    return msgspec.msgpack.decode(packed)


def measurers_of(data: StudyData) -> dict[int, "Measurer"]:
    """By version number."""
    newest = data.designs[max(data.designs)]
    return {
        number: Measurer([with_newest_gold(page, newest) for page in design.pages], data)
        for number, design in data.designs.items()
    }


def with_newest_gold(page: Page, newest: Design) -> Page:
    """Participants never see a gold standard, so one that is made or mended later judges them all alike."""
    if not (task := page.task) or not (kind := task_kinds()[task.kind]).has_gold:
        return page
    newer = [p.task.data for p in newest.pages if p.item == page.item and p.task and p.task.kind == task.kind]
    return replace(page, task=replace(task, data=kind.with_gold_of(task.data, newer)))


class Measurer:
    def __init__(self, pages: list[Page], data: StudyData) -> None:
        self.pages, self.alias, self.can_wait = pages, data.alias, data.slow_measures
        self.logged = any(map(event_kinds, self.pages))
        self.measures = [
            task_kinds()[p.task.kind].measures(p.task.data) if p.task else () for p in self.pages
        ]

    def works(self, responses: list[Any]) -> Iterator[tuple[int, Task, Work]]:
        """With the index of the page and its task."""
        by_item: dict[str, dict[str, Value]] = defaultdict(dict)
        for _, _, index, stored, *_ in responses:
            item = self.pages[index].item
            for name, value in msgspec.json.decode(stored).items():
                by_item[item][name.removeprefix(f"{item}_")] = value
        events = stored_events(responses[0][0], self.alias) if self.logged else {}
        for _, position, index, _, _, start, end, *_ in responses:
            page = self.pages[index]
            if (task := page.task) is None:
                continue
            answers = by_item[page.item]
            work = work_on(task, answers, seconds_between(start, end), events.get(position, ()))
            yield index, task, work._replace(can_wait=self.can_wait)

    def of(self, responses: list[Any]) -> Iterator[tuple[str, Value]]:
        for index, task, work in self.works(responses):
            page, answers = self.pages[index], work.answers
            for measure in self.measures[index]:
                key = task.prefix + measure.name
                # An imported value stands where the records behind it were not imported.
                if (value := measure.function(work)) is not None or (value := answers.get(key)) is not None:
                    yield f"{page.item}_{key}", value
