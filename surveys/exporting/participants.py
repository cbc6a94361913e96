"""participants.csv: how each participant came, how far they got, and what was noticed on the way."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from surveys.exporting import queries
from surveys.exporting.descriptions import described
from surveys.exporting.studydata import ExportTable, StudyData
from surveys.exporting.times import seconds_between, stamp

COLUMNS = described(
    "participant group status version cohort origin pages consented_at ended_at seconds recruiter_status "
    "exclusion_reason pastes focus_losses text_altered page_order"
)


def participant_columns(data: StudyData) -> dict[str, str]:
    pays = any(
        design.starting_bonus or any(q.bonus_per_point for page in design.pages for q in page.questions)
        for design in data.designs.values()
    )
    return COLUMNS | described("bonus") if pays else COLUMNS


def participants_table(data: StudyData) -> ExportTable:
    columns, rows = list(participant_columns(data)), _rows(data)
    if "bonus" in columns:
        return columns, ((*row, bonus) for row, bonus in zip(rows, _bonuses(data), strict=True))
    return columns, rows


def _rows(data: StudyData) -> Iterator[tuple[Any, ...]]:
    versions = {version.pk: (version.number, version.cohort) for version in data.versions}
    for row in chain.from_iterable(queries.batches(data, queries.PARTICIPANTS)):
        code, group, status, version, origin, start, end, seconds, recruiter_status, reason, pages, *rest = (
            row
        )
        times = stamp(start), stamp(end), seconds_between(start, end) or seconds
        yield code, group, status, *versions[version], origin, pages, *times, recruiter_status, reason, *rest


def _bonuses(data: StudyData) -> Iterator[float | None]:
    designs = {version.pk: version.design for version in data.versions}
    for _, group, status, version, _, stored in chain.from_iterable(queries.batches(data, queries.WIDE)):
        design, answers = designs[version], msgspec.json.decode(queries.merged(stored))
        yield design.bonus(design.group(group), answers) if status == "complete" else None
