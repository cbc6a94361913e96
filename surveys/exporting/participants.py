"""participants.csv: how each participant came, how far they got, and what was noticed on the way."""

from collections.abc import Iterator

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


def _rows(data: StudyData) -> Iterator[tuple[object, ...]]:
    versions = {version.pk: version for version in data.versions}
    groups = data.groups
    for row in queries.rows(data, queries.PARTICIPANTS):
        version = versions[row.version_id]
        yield (
            row.code,
            groups[row.version_id][row.group],
            row.status,
            version.number,
            version.cohort,
            row.origin,
            row.pages,
            stamp(row.consented_at),
            stamp(row.ended_at),
            seconds_between(row.consented_at, row.ended_at) or row.imported_seconds,
            row.recruiter_status,
            row.exclusion_reason,
            row.pastes,
            row.focus_losses,
            row.text_altered,
            row.page_order,
        )


def _bonuses(data: StudyData) -> Iterator[float | None]:
    designs = {version.pk: version.design for version in data.versions}
    for row in queries.rows(data, queries.WIDE):
        design, answers = designs[row.version_id], msgspec.json.decode(queries.merged(row.answers))
        yield design.bonus(design.group(row.group), answers) if row.status == "complete" else None
