"""The export's hand-written SQL. The ORM would cost several times as much for each row."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from typing import Any

from django.db import connections

from surveys.exporting.studydata import StudyData

# Adding zero keeps the database on the primary key, where the range of IDs is.
CHOSEN = "p.id BETWEEN %s AND %s AND p.study_id + 0 = %s AND p.origin IN (%s, %s)"
PAGES = "surveys_response r"

# No JSON text holds a raw line break, so one can mark where two pages' answers meet.
ANSWERS = f"""(
    SELECT {{join}}(CAST(r.answers AS text), '\n') FROM {PAGES}
    WHERE r.participant_id = p.id AND r.answers <> '{{{{}}}}'
)"""

WIDE = f"""
    SELECT p.code, p."group", p.status, p.version_id, p.origin, {ANSWERS}
    FROM surveys_participant p WHERE {CHOSEN} ORDER BY p.id
"""

PARTICIPANTS = f"""
    SELECT p.code, p."group", p.status, p.version_id, p.origin, p.consented_at, p.ended_at,
        p.imported_seconds, p.recruiter_status, p.exclusion_reason, COUNT(r.position), SUM(r.pastes),
        SUM(r.focus_losses), SUM(CAST(r.text_altered AS integer)), p.page_order
    FROM surveys_participant p
    LEFT JOIN {PAGES} ON r.participant_id = p.id AND r.participant_id BETWEEN %s AND %s
    WHERE {CHOSEN} GROUP BY p.id ORDER BY p.id
"""

PEOPLE = f"""
    SELECT p.id, p.code, p."group", p.version_id, p.origin, p.page_order
    FROM surveys_participant p WHERE {CHOSEN} ORDER BY p.id
"""

RESPONSES = f"""
    SELECT r.participant_id, r.position, r.page, CAST(r.answers AS text), CAST(r.option_orders AS text),
        r.shown_at, r.submitted_at, r.pastes, r.focus_losses, r.text_altered
    FROM {PAGES} JOIN surveys_participant p ON r.participant_id = p.id AND r.participant_id BETWEEN %s AND %s
    WHERE {CHOSEN} ORDER BY r.participant_id, r.position
"""


def batches(data: StudyData, query: str) -> Iterator[list[Any]]:
    """The rows of one of the queries above, one range of participants at a time."""
    connection = connections[data.alias]
    is_server = connection.vendor == "postgresql"
    sql = query.format(join="string_agg" if is_server else "group_concat")
    chosen: list[Any] = [data.study.pk, data.origins[0], data.origins[-1]]
    with connection.cursor() as cursor:

        def fetch(ids: tuple[int, int]) -> list[Any]:
            cursor.execute(sql, [*ids * sql.count("BETWEEN"), *chosen])
            return cursor.fetchall()

        yield from (_one_ahead if is_server else map)(fetch, data.id_ranges())


def _one_ahead(fetch: Callable[[Any], list[Any]], ranges: Iterable[Any]) -> Iterator[list[Any]]:
    """Lets a database server prepare the next range while this process works on the last."""
    with ThreadPoolExecutor(1) as thread:
        started = chain((thread.submit(fetch, ids) for ids in ranges), [None])
        for current, _ in pairwise(started):
            assert current
            yield current.result()


def merged(answers: str | None) -> str:
    """One JSON object from what `ANSWERS` selects."""
    return answers.replace("}\n{", ",") if answers else "{}"
