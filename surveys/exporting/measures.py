"""Tasks' measures, computed from what was stored, so that a corrected definition corrects old data too."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from analysis.spec.design import Design, Page, Task, Value
from surveys.exporting.queries import StoredPage
from surveys.exporting.studydata import StudyData
from surveys.exporting.times import seconds_between
from surveys.exporting.visits import PersonPages, visits
from surveys.records.eventstore import event_kinds, stored_events
from surveys.tasks import Work, task_kinds, work_on

# Reading a log is slow, and a submitted page never changes. So a process keeps what it has measured.
_remembered: dict[bytes, bytes] = {}
MOST_REMEMBERED = 5000


def measure_keys(data: StudyData) -> dict[str, str]:
    """Return the description of each measure, by its key."""
    return {
        question.key: question.text
        for _, question, _ in data.columns.values()
        if question.source == "measure"
    }


def measures_of(data: StudyData) -> dict[str, dict[str, Value]]:
    """Return the measures by participant and column. They are worked out once for a whole export."""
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
    packed = _remembered.get(key)
    if packed is None:
        packed = msgspec.msgpack.encode(dict(measurer.of(visit.responses)))
        if len(_remembered) >= MOST_REMEMBERED:
            _remembered.popitem()  # The newest goes, so a study larger than this still finds the rest.
        _remembered[key] = packed
    return msgspec.msgpack.decode(packed)


def measurers_of(data: StudyData) -> dict[int, "Measurer"]:
    """Return a measurer for each version, by its number."""
    newest = data.designs[max(data.designs)]
    return {
        number: Measurer([with_newest_gold(page, newest) for page in design.pages], data)
        for number, design in data.designs.items()
    }


def with_newest_gold(page: Page, newest: Design) -> Page:
    """Return the page with its task's gold standard from the newest version.

    Participants never see a gold standard, so one that is made or mended later judges them all alike.
    """
    task = page.task
    if task is None:
        return page
    kind = task_kinds()[task.kind]
    if not kind.has_gold:
        return page
    newer = [p.task.data for p in newest.pages if p.item == page.item and p.task and p.task.kind == task.kind]
    return replace(page, task=replace(task, data=kind.with_gold_of(task.data, newer)))


class Measurer:
    """Works out the measures of one version's pages."""

    def __init__(self, pages: list[Page], data: StudyData) -> None:
        self.pages, self.alias, self.can_wait = pages, data.alias, data.slow_measures
        self.logged = any(map(event_kinds, self.pages))
        self.measures = [
            task_kinds()[p.task.kind].measures(p.task.data) if p.task else () for p in self.pages
        ]

    def works(self, responses: list[StoredPage]) -> Iterator[tuple[int, Task, Work]]:
        """Yield the page's index, the task and the work for each of one person's pages that has a task."""
        by_item: dict[str, dict[str, Value]] = defaultdict(dict)
        for response in responses:
            item = self.pages[response.index].item
            for name, value in msgspec.json.decode(response.answers).items():
                by_item[item][name.removeprefix(f"{item}_")] = value
        events = stored_events(responses[0].participant_id, self.alias) if self.logged else {}
        for response in responses:
            page = self.pages[response.index]
            if page.task is None:
                continue
            seconds = seconds_between(response.shown_at, response.submitted_at)
            work = work_on(page.task, by_item[page.item], seconds, events.get(response.position, ()))
            yield response.index, page.task, work._replace(can_wait=self.can_wait)

    def of(self, responses: list[StoredPage]) -> Iterator[tuple[str, Value]]:
        """Yield the column and the value of each of one person's measures."""
        for index, task, work in self.works(responses):
            for measure in self.measures[index]:
                key = task.prefix + measure.name
                value: Value | None = measure.function(work)
                if value is None:
                    # An imported value stands where the records behind it were not imported.
                    value = work.answers.get(key)
                if value is not None:
                    yield f"{self.pages[index].item}_{key}", value
