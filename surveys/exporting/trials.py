"""trials.csv: one row for each item that a participant answered. events.csv: what happened within one."""

from collections.abc import Iterator
from typing import Any

import msgspec

from analysis.spec.design import Stimulus
from surveys.exporting.descriptions import described
from surveys.exporting.measures import measure_keys, measures_of
from surveys.exporting.studydata import ExportTable, StudyData
from surveys.exporting.times import seconds_between, stamp
from surveys.exporting.visits import visits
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


def _event_rows(data: StudyData) -> Iterator[tuple[Any, ...]]:
    """Only those of submitted pages. What someone drafted and never sent stays out."""
    for code, _, version, _, slots, responses in visits(data):
        events = stored_events(responses[0][0], data.alias)
        for _, position, index, *_ in responses:
            page = data.designs[version].pages[index]
            trial = code, page.item, page.condition, slots[position].trial
            for time, kind, detail, sitting in events.get(position, ()):
                yield *trial, kind, time, msgspec.json.encode(detail).decode(), page.stage, sitting


def _rows(data: StudyData) -> Iterator[tuple[Any, ...]]:
    keys, measured = list(measure_keys(data)), measures_of(data)
    for code, group, version, order_is_known, slots, responses in visits(data):
        trials: dict[int, list[Any]] = {}
        for response in responses:
            trials.setdefault(slots[response[1]].trial, []).append(response)
        trials.pop(0, None)
        for trial, submitted in trials.items():
            _, positions, indexes, _, _, starts, ends, *flags = zip(*submitted, strict=True)
            page, slot = data.designs[version].pages[indexes[0]], slots[positions[0]]
            stimulus = page.stimulus or NO_STIMULUS
            # An item that comes round again has other measures the second time.
            pages = data.designs[version].pages
            own = {q.key: q.name for index in indexes for q in pages[index].questions} if keys else {}
            yield (
                *(code, page.item, page.condition, stimulus.passage, stimulus.system, stimulus.label),
                *((trial, slot.item_position) if order_is_known else ("", "")),
                len(submitted),
                *(stamp(starts[0]), stamp(ends[-1]), seconds_between(starts[0], ends[-1])),
                *map(_total, flags),
                *(page.block, int(page.practice), group, version),
                *(measured[code].get(own[key]) if key in own else None for key in keys),
            )


def _total(counts: tuple[int | None, ...]) -> int | None:
    reported = [count for count in counts if count is not None]
    return sum(reported) if reported else None
