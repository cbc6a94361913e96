"""The page loop's hand-written SQL: one round trip to find a participant and one to save their page."""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from django.db import connections, transaction
from django.utils import timezone

FIND = """
    SELECT p.id, p.status, p.position, p."group", p.seed, p.page_order, p.last_active_at, v.digest
    FROM surveys_participant p JOIN surveys_version v ON v.id = p.version_id WHERE p.{} = %s
"""
FIND_BY_TOKEN, FIND_BY_ID = FIND.format("token"), FIND.format("id")

# The update goes first. It locks the row, so of two submissions, or a submission and a withdrawal, one wins.
ADVANCE = """
    UPDATE surveys_participant
    SET position = %(next_position)s, status = %(status)s, last_active_at = %(now)s, ended_at = %(ended_at)s
    WHERE id = %(id)s AND position = %(position)s AND status = 'incomplete'
"""
RECORD = """
    INSERT INTO surveys_response (participant_id, position, page, answers, option_orders,
        shown_at, submitted_at, pastes, focus_losses, text_altered)
    SELECT id, %(position)s, %(page)s, %(answers)s, %(option_orders)s,
        %(shown_at)s, %(now)s, %(pastes)s, %(focus_losses)s, %(text_altered)s
    FROM surveys_participant WHERE id = %(id)s AND last_active_at = %(now)s
    ON CONFLICT DO NOTHING
"""


class Whereabouts(NamedTuple):
    id: int
    status: str
    position: int
    group: str
    seed: int
    page_order: str
    last_active_at: datetime | None
    digest: str


class Submission(NamedTuple):
    page: int
    answers: dict[str, Any]
    option_orders: dict[str, list[int]]
    pastes: int | None
    focus_losses: int | None
    text_altered: bool | None


def find(token_or_id: str | int) -> Whereabouts | None:
    with connections["default"].cursor() as cursor:
        cursor.execute(FIND_BY_ID if isinstance(token_or_id, int) else FIND_BY_TOKEN, [token_or_id])
        row = cursor.fetchone()
    return Whereabouts(*row) if row else None


def save(who: Whereabouts, submission: Submission, next_position: int, status: str) -> bool:
    """Stores the page and moves on, both or neither. False if the participant had already left it."""
    connection = connections["default"]
    now: Any = connection.ops.adapt_datetimefield_value(timezone.now())
    values = {
        **submission._asdict(),
        "answers": msgspec.json.encode(submission.answers).decode(),
        "option_orders": msgspec.json.encode(orders).decode()
        if (orders := submission.option_orders)
        else None,
        "id": who.id,
        "position": who.position,
        "next_position": next_position,
        "status": status,
        "shown_at": connection.ops.adapt_datetimefield_value(who.last_active_at),
        "now": now,
        "ended_at": None if status == "incomplete" else now,
    }
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Statements sent together run as one transaction, which spares three round trips.
            cursor.execute(f"{ADVANCE};{RECORD}", values)
        else:
            with transaction.atomic():
                cursor.execute(ADVANCE, values)
                cursor.execute(RECORD, values)
        return cursor.rowcount == 1
