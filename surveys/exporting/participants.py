"""participants.csv: how each participant came, how far they got, and what was noticed on the way."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from surveys.exporting import queries
from surveys.exporting.dataset import Dataset, Table
from surveys.exporting.times import seconds_between, stamp

COLUMNS = {
    "participant": "The participant's code. It is not their recruiter ID.",
    "group": "The group that they were assigned to.",
    "status": "Progress only: complete, incomplete, screened_out, failed_checks or withdrawn.",
    "version": "The published version that they took.",
    "cohort": "Versions of one cohort are analyzed together. Starting afresh begins the next.",
    "origin": "live, imported or simulated.",
    "pages": "The number of pages submitted.",
    "consented_at": "When they agreed to take part (UTC).",
    "ended_at": "When they reached an ending (UTC).",
    "seconds": "From consent to the ending, or as given in an imported file.",
    "recruiter_status": "The state of their submission at the recruiter.",
    "exclusion_reason": "The reason given for excluding them by hand.",
    "pastes": "Times that text was pasted. Empty where the browser did not report.",
    "focus_losses": "Times that the page lost focus. Empty where the browser did not report.",
    "text_altered": "Pages on which the browser changed the text, as by translating it.",
    "page_order": "Where items were shuffled: the design's pages, counted from 0, in the order shown.",
}
BONUS = {"bonus": "The bonus that their answers earned. Empty unless they completed the study."}


def participant_columns(data: Dataset) -> dict[str, str]:
    pays = any(
        design.starting_bonus or any(q.bonus_per_point for page in design.pages for q in page.questions)
        for design in data.designs.values()
    )
    return COLUMNS | BONUS if pays else COLUMNS


def participants_table(data: Dataset) -> Table:
    columns, rows = list(participant_columns(data)), _rows(data)
    if "bonus" in columns:
        return columns, ((*row, bonus) for row, bonus in zip(rows, _bonuses(data), strict=True))
    return columns, rows


def _rows(data: Dataset) -> Iterator[tuple[Any, ...]]:
    versions = {version.pk: (version.number, version.cohort) for version in data.versions}
    for row in chain.from_iterable(queries.batches(data, queries.PARTICIPANTS)):
        code, group, status, version, origin, start, end, seconds, recruiter_status, reason, pages, *rest = (
            row
        )
        times = stamp(start), stamp(end), seconds_between(start, end) or seconds
        yield code, group, status, *versions[version], origin, pages, *times, recruiter_status, reason, *rest


def _bonuses(data: Dataset) -> Iterator[float | None]:
    designs = {version.pk: version.design for version in data.versions}
    for _, group, status, version, _, stored in chain.from_iterable(queries.batches(data, queries.WIDE)):
        design, answers = designs[version], msgspec.json.decode(queries.merged(stored))
        yield design.bonus(design.group(group), answers) if status == "complete" else None
