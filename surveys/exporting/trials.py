"""trials.csv: one row for each item that a participant answered. events.csv: what happened within one."""

from collections.abc import Iterator

import msgspec

from analysis.spec.design import Stimulus
from surveys.exporting.descriptions import described
from surveys.exporting.measures import measure_keys, measures_of
from surveys.exporting.queries import StoredPage
from surveys.exporting.studydata import ExportTable, StudyData
from surveys.exporting.times import seconds_between, stamp
from surveys.exporting.visits import PersonPages, visits
from surveys.records.eventstore import event_kinds, stored_events

COLUMNS = described(
    "participant item condition passage system translation_label trial item_position pages "
    "shown_at submitted_at seconds pastes focus_losses text_altered block practice group version",
    seconds="The time spent on the item's pages.",
)
EVENT_COLUMNS = described("participant item condition trial event milliseconds detail stage sitting")
NO_STIMULUS = Stimulus("")


def trial_columns(data: StudyData) -> dict[str, str]:
    return COLUMNS | measure_keys(data)


def trials_table(data: StudyData) -> ExportTable:
    return list(trial_columns(data)), _rows(data)


def events_table(data: StudyData) -> ExportTable:
    logged = any(event_kinds(page) for design in data.designs.values() for page in design.pages)
    return list(EVENT_COLUMNS), _event_rows(data) if logged else ()


def _event_rows(data: StudyData) -> Iterator[tuple[object, ...]]:
    """Yield the events of submitted pages. What someone drafted and never sent stays out."""
    for visit in visits(data):
        events = stored_events(visit.responses[0].participant_id, data.alias)
        for response in visit.responses:
            page = data.designs[visit.version].pages[response.index]
            trial = visit.participant, page.item, page.condition, visit.slots[response.position].trial
            for time, kind, detail, sitting in events.get(response.position, ()):
                yield *trial, kind, time, msgspec.json.encode(detail).decode(), page.stage, sitting


def _rows(data: StudyData) -> Iterator[tuple[object, ...]]:
    keys, measured = list(measure_keys(data)), measures_of(data)
    for visit in visits(data):
        pages = data.designs[visit.version].pages
        for trial, submitted in _by_trial(visit).items():
            first, last = submitted[0], submitted[-1]
            page = pages[first.index]
            stimulus = page.stimulus or NO_STIMULUS
            measures: list[object] = []
            if keys:
                # An item that comes round again has other columns the second time.
                own = {q.key: q.name for response in submitted for q in pages[response.index].questions}
                measures = [measured[visit.participant].get(own[key]) if key in own else None for key in keys]
            yield (
                visit.participant,
                page.item,
                page.condition,
                stimulus.passage,
                stimulus.system,
                stimulus.label,
                trial if visit.order_is_known else "",
                visit.slots[first.position].item_position if visit.order_is_known else "",
                len(submitted),
                stamp(first.shown_at),
                stamp(last.submitted_at),
                seconds_between(first.shown_at, last.submitted_at),
                _total([response.pastes for response in submitted]),
                _total([response.focus_losses for response in submitted]),
                _total([response.text_altered for response in submitted]),
                page.block,
                int(page.practice),
                visit.group,
                visit.version,
                *measures,
            )


def _by_trial(visit: PersonPages) -> dict[int, list[StoredPage]]:
    """Return the pages that have an item, by the number of their trial."""
    trials: dict[int, list[StoredPage]] = {}
    for response in visit.responses:
        if trial := visit.slots[response.position].trial:
            trials.setdefault(trial, []).append(response)
    return trials


def _total(counts: list[int | None]) -> int | None:
    """Return the sum of the counts that were reported, or None if none was."""
    total = None
    for count in counts:
        if count is not None:
            total = (total or 0) + count
    return total
