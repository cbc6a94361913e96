"""The export's hand-written SQL. The ORM would cost several times as much for each row."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

import msgspec
from django.db import connections

from surveys.exporting.studydata import StudyData

Row = TypeVar("Row")
IdRange = tuple[int, int]


class Query(NamedTuple, Generic[Row]):
    sql: str
    rows: type[list[Row]]


class WideRow(NamedTuple):
    code: str
    group: str
    status: str
    version_id: int
    origin: str
    # Each page's JSON on a line of its own. See `merged`.
    answers: str | None


class ParticipantTotals(msgspec.Struct, array_like=True, gc=False):
    code: str
    group: str
    status: str
    version_id: int
    origin: str
    consented_at: datetime | None
    ended_at: datetime | None
    imported_seconds: float | None
    recruiter_status: str
    exclusion_reason: str
    pages: int
    pastes: int | None
    focus_losses: int | None
    text_altered: int | None
    page_order: str


class Person(msgspec.Struct, array_like=True, gc=False):
    id: int
    code: str
    group: str
    version_id: int
    origin: str
    page_order: str


class StoredPage(msgspec.Struct, array_like=True, gc=False):
    participant_id: int
    # Where it came in the participant's order, and its index in `Design.pages`.
    position: int
    index: int
    # Both are JSON. A page without option orders has None, or JSON's null if an older release imported it.
    answers: str
    option_orders: str | None
    shown_at: datetime | None
    submitted_at: datetime | None
    pastes: int | None
    focus_losses: int | None
    text_altered: bool | None


# Adding zero keeps the database on the primary key, where the range of IDs is.
CHOSEN = "p.id BETWEEN %s AND %s AND p.study_id + 0 = %s AND p.origin IN (%s, %s)"
PAGES = "surveys_response r"

# No JSON text holds a raw line break, so one can mark where two pages' answers meet.
ANSWERS = f"""(
    SELECT {{join}}(CAST(r.answers AS text), '\n') FROM {PAGES}
    WHERE r.participant_id = p.id AND r.answers <> '{{{{}}}}'
)"""

WIDE = Query(
    f"""
    SELECT p.code, p."group", p.status, p.version_id, p.origin, {ANSWERS}
    FROM surveys_participant p WHERE {CHOSEN} ORDER BY p.id
    """,
    list[WideRow],
)

PARTICIPANTS = Query(
    f"""
    SELECT p.code, p."group", p.status, p.version_id, p.origin, p.consented_at, p.ended_at,
        p.imported_seconds, p.recruiter_status, p.exclusion_reason, COUNT(r.position), SUM(r.pastes),
        SUM(r.focus_losses), SUM(CAST(r.text_altered AS integer)), p.page_order
    FROM surveys_participant p
    LEFT JOIN {PAGES} ON r.participant_id = p.id AND r.participant_id BETWEEN %s AND %s
    WHERE {CHOSEN} GROUP BY p.id ORDER BY p.id
    """,
    list[ParticipantTotals],
)

PEOPLE = Query(
    f"""
    SELECT p.id, p.code, p."group", p.version_id, p.origin, p.page_order
    FROM surveys_participant p WHERE {CHOSEN} ORDER BY p.id
    """,
    list[Person],
)

# A value that is not a bare column escapes the SQLite driver's converters, which are slow.
RESPONSES = Query(
    f"""
    SELECT r.participant_id, r.position, r.page, CAST(r.answers AS text), CAST(r.option_orders AS text),
        COALESCE(r.shown_at, NULL), COALESCE(r.submitted_at, NULL), r.pastes, r.focus_losses,
        COALESCE(r.text_altered, NULL)
    FROM {PAGES} JOIN surveys_participant p ON r.participant_id = p.id AND r.participant_id BETWEEN %s AND %s
    WHERE {CHOSEN} ORDER BY r.participant_id, r.position
    """,
    list[StoredPage],
)


def batches(data: StudyData, query: Query[Row]) -> Iterator[list[Row]]:
    """Yield the rows of one of the queries above, one range of participants at a time."""
    connection = connections[data.alias]
    is_server = connection.vendor == "postgresql"
    sql = query.sql.format(join="string_agg" if is_server else "group_concat")
    with connection.cursor() as cursor:

        def fetch(ids: IdRange) -> list[Row]:
            ranges = ids * sql.count("BETWEEN")
            cursor.execute(sql, [*ranges, data.study.pk, data.origins[0], data.origins[-1]])
            return msgspec.convert(cursor.fetchall(), query.rows, strict=False)

        fetched = _one_ahead(fetch, data.id_ranges) if is_server else map(fetch, data.id_ranges)
        for count, batch in enumerate(fetched, 1):
            yield batch
            data.on_read(data.size * count // len(data.id_ranges))


def rows(data: StudyData, query: Query[Row]) -> Iterator[Row]:
    return chain.from_iterable(batches(data, query))


def _one_ahead(fetch: Callable[[IdRange], list[Row]], ranges: Iterable[IdRange]) -> Iterator[list[Row]]:
    """Let a database server prepare the next range while this process works on the last."""
    with ThreadPoolExecutor(1) as thread:
        previous: Future[list[Row]] | None = None
        for ids in ranges:
            started = thread.submit(fetch, ids)
            if previous:
                yield previous.result()
            previous = started
        if previous:
            yield previous.result()


def merged(answers: str | None) -> str:
    """Return one JSON object from what `ANSWERS` selects."""
    # A replacement of the same length takes one pass, and any other takes two.
    return answers.replace("}\n{", " , ") if answers else "{}"
