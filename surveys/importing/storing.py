"""Stores wide rows as participants and their pages, for imports and simulations.

One long transaction would lock live participants out of SQLite. So rows go in a few at a time, as pending,
which no reader sees, and one short transaction at the end reveals them all.
"""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

import msgspec
from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet

from analysis.design import Design, Value
from analysis.errors import InputError
from surveys.models import Participant, Response, Study, Version

PARTICIPANTS_PER_TRANSACTION = 200
VALUES_PER_STATEMENT = 6000
PENDING = Participant.Origin.PENDING.value

PARTICIPANT_FIELDS = (
    "study version code origin batch group status seed page_order position consented_at last_active_at "
    "ended_at imported_seconds recruiter_id recruiter_parameters recruiter_status exclusion_reason"
)
RESPONSE_FIELDS = "participant position page answers option_orders shown_at submitted_at"


class Record(msgspec.Struct, gc=False):
    """One participant. `page_seconds` has an entry for each page submitted, in the order shown."""

    code: str
    group: str
    status: str
    answers: dict[str, Value]
    version: Version
    origin: str = Participant.Origin.IMPORTED
    consented_at: datetime | None = None
    ended_at: datetime | None = None
    page_order: list[int] | None = None
    page_seconds: Sequence[float] | None = None
    option_orders: dict[str, list[int]] = {}
    # How long they took, where no times are known.
    seconds: float | None = None


def store_records(study: Study, records: Iterable[Record]) -> int:
    pending = Participant.objects.filter(study=study, origin=PENDING)
    # Left by a write that was killed. One that is still running notices below, and stores nothing.
    delete_participants(pending)
    batches = {origin: secrets.randbits(62) for origin in Participant.Origin.values}
    counts: Counter[str] = Counter()
    layouts: dict[int, Layout] = {}
    remaining = iter(records)
    try:
        while chunk := list(islice(remaining, PARTICIPANTS_PER_TRANSACTION)):
            _write(study, chunk, batches, layouts)
            counts.update(record.origin for record in chunk)
        with transaction.atomic():
            for origin, count in counts.items():
                if pending.filter(batch=batches[origin]).update(origin=origin) != count:
                    raise InputError("Another import or simulation of this study began meanwhile. Try again.")
    except BaseException:
        with suppress(DatabaseError):
            delete_participants(pending.filter(batch__in=batches.values()))
        raise
    return counts.total()


def delete_participants(participants: QuerySet[Participant]) -> int:
    """Deletes them with their pages, a few at a time."""
    deleted = 0
    remaining = iter(list(participants.values_list("id", flat=True)))
    while chunk := list(islice(remaining, PARTICIPANTS_PER_TRANSACTION)):
        with transaction.atomic():
            ids = list(participants.filter(id__in=chunk).select_for_update().values_list("id", flat=True))
            Response.objects.filter(participant_id__in=ids).delete()
            deleted += Participant.objects.filter(id__in=ids).delete()[0]
    return deleted


class Layout:
    """Splits the wide rows of one version into pages."""

    def __init__(self, design: Design) -> None:
        self.pages = design.pages
        self.orders = {group.key: group.page_order for group in design.groups}
        self.columns = [
            [column.name for question in page.questions for column in question.columns] for page in self.pages
        ]

    def responses(self, record: Record) -> Iterator[tuple[Any, ...]]:
        answers, seconds, clock = record.answers, record.page_seconds or (), record.consented_at
        stored_time = connection.ops.adapt_datetimefield_value
        submitted_at = stored_time(clock) if seconds else None
        for position, index in enumerate(record.page_order or self.orders[record.group]):
            given = {name: answers[name] for name in self.columns[index] if name in answers}
            if not (given or self._was_submitted(record, position, index)):
                continue
            times = None, None
            if clock and position < len(seconds):
                clock += timedelta(seconds=seconds[position])
                times = submitted_at, (submitted_at := stored_time(clock))
            yield position, index, _json(given), self._option_orders(record, index), *times

    def _was_submitted(self, record: Record, position: int, index: int) -> bool:
        questions = self.pages[index].questions
        reached = record.status == Participant.Status.COMPLETE or position < len(record.page_seconds or ())
        return reached and (not questions or any(question.is_shown(record.answers) for question in questions))

    def _option_orders(self, record: Record, index: int) -> str | None:
        if not (known := record.option_orders):
            return None
        orders = {q.name: known[q.name] for q in self.pages[index].questions if q.name in known}
        return _json(orders) if orders else None


def _write(study: Study, chunk: list[Record], batches: dict[str, int], layouts: dict[int, Layout]) -> None:
    # Prepared before the transaction starts, which leaves live participants a gap to write in.
    people, pages = [], []
    for record in chunk:
        if record.version.pk not in layouts:
            layouts[record.version.pk] = Layout(record.version.design)
        responses = list(layouts[record.version.pk].responses(record))
        pages.append(responses)
        people.append(_participant(study, record, batches[record.origin], responses))
    with transaction.atomic():
        _insert(Participant, PARTICIPANT_FIELDS, people)
        written = Participant.objects.filter(study=study, code__in=[record.code for record in chunk])
        ids = dict(written.order_by().values_list("code", "id"))
        rows = [(ids[record.code], *row) for record, rows in zip(chunk, pages, strict=True) for row in rows]
        _insert(Response, RESPONSE_FIELDS, rows)


def _participant(study: Study, record: Record, batch: int, responses: list[Any]) -> tuple[Any, ...]:
    stored_time = connection.ops.adapt_datetimefield_value
    position, *_, last_active_at = responses[-1] if responses else (-1, None)
    ended_at = stored_time(record.ended_at)
    if not ended_at and record.status != Participant.Status.INCOMPLETE:
        ended_at = last_active_at
    order = ",".join(map(str, record.page_order or ()))
    return (
        *(study.pk, record.version.pk, record.code, PENDING, batch, record.group, str(record.status)),
        *(0, order, position + 1, stored_time(record.consented_at), last_active_at, ended_at),
        *(record.seconds, "", "{}", "", ""),
    )


def _insert(model: Any, fields: str, rows: list[tuple[Any, ...]]) -> None:
    """Like `bulk_create`, at a tenth of its cost."""
    names = [connection.ops.quote_name(model._meta.get_field(name).column) for name in fields.split()]
    start = f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) VALUES "
    placeholders = f"({','.join(['%s'] * len(names))})"
    size = VALUES_PER_STATEMENT // len(names)
    with connection.cursor() as cursor:
        for offset in range(0, len(rows), size):
            part = rows[offset : offset + size]
            cursor.execute(start + ",".join([placeholders] * len(part)), [v for row in part for v in row])


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
