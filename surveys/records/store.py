"""All the hand-written SQL of a participant's visit. It is the same for both databases."""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from django.db import connection, connections, transaction
from django.utils import timezone

from surveys.models import Ending, Participant, Study, Tally, Version
from surveys.records.prepared import Columns, Statement, run

STUDY = Columns(Study, "s", " ".join(["id slug state current_version", *Study.LIVE_FIELDS]))
VERSION = Columns(Version, "v", "id cohort digest")
TALLY = Columns(Tally, "t", "id group finished target")
ENDING = Columns(Ending, "e", "id kind text code url")
ENDED = Columns(Participant, "p", "id token seed recruiter_id recruiter_parameters")

PUBLISHED = Statement(
    "published",
    f"""SELECT {STUDY.sql}, {VERSION.sql}
    FROM surveys_study s JOIN surveys_version v ON v.id = s.current_version_id
    WHERE s.slug = %(slug)s AND s.state <> 'draft'""",
)
OF_COHORT = "FROM surveys_tally t WHERE t.study_id = %(study)s AND t.cohort = %(cohort)s ORDER BY t.id"
TALLIES = Statement("tallies", f"SELECT {TALLY.sql} {OF_COHORT}")
LOCK_TALLIES = Statement("lock_tallies", f"SELECT 1 {OF_COHORT} FOR NO KEY UPDATE")
PLACES = Statement(
    "places",
    f"""SELECT {TALLY.sql}, (
        SELECT count(*) FROM surveys_participant p
        WHERE p.tally_id = t.id AND p.status = 'incomplete' AND p.last_active_at > %(since)s
    ) {OF_COHORT}""",
)
RETURNING = Statement(
    "returning_participant",
    f"""SELECT {ENDED.sql} FROM surveys_participant p
    WHERE study_id = %(study)s AND recruiter_digest = %(digest)s""",
)
# A repeated token or recruiter ID is no error, which PostgreSQL would log with the token in it.
ENROL = Statement(
    "enrol",
    """INSERT INTO surveys_participant (study_id, version_id, code, origin, "group", status, tally_id, token,
        seed, page_order, position, consented_at, last_active_at,
        recruiter_id, recruiter_digest, recruiter_parameters, recruiter_status, exclusion_reason)
    VALUES (%(study)s, %(version)s, %(code)s, 'live', %(group)s, 'incomplete', %(tally)s, %(token)s,
        %(seed)s, %(page_order)s, 0, %(now)s, %(now)s, %(recruiter_id)s, %(digest)s, %(parameters)s, '', '')
    ON CONFLICT DO NOTHING""",
)

FIND = """
    SELECT p.id, p.status, p.position, p."group", p.seed, p.page_order, p.last_active_at, v.digest
    FROM surveys_participant p JOIN surveys_version v ON v.id = p.version_id WHERE p.{} = %(key)s
"""
FIND_BY_TOKEN, FIND_BY_ID = (Statement(f"find_by_{key}", FIND.format(key)) for key in ("token", "id"))
# The update goes first. It locks the row, so of two submissions, or a submission and a withdrawal, one wins.
# The seed tells this participant from another who has the same ID in a database restored meanwhile.
ADVANCE = Statement(
    "advance",
    """UPDATE surveys_participant
    SET position = %(next_position)s, status = %(status)s, last_active_at = %(now)s, ended_at = %(ended_at)s
    WHERE id = %(id)s AND seed = %(seed)s AND position = %(position)s AND status = 'incomplete'""",
)
RECORD = Statement(
    "record_page",
    """INSERT INTO surveys_response (participant_id, position, page, answers, option_orders,
        shown_at, submitted_at, pastes, focus_losses, text_altered)
    SELECT id, %(position)s, %(page)s, %(answers)s, %(option_orders)s,
        %(shown_at)s, %(now)s, %(pastes)s, %(focus_losses)s, %(text_altered)s
    FROM surveys_participant WHERE id = %(id)s AND last_active_at = %(now)s
    ON CONFLICT DO NOTHING""",
)
COUNT_FINISHER = Statement(
    "count_finisher",
    """UPDATE surveys_tally SET finished = finished + 1
    WHERE id = (SELECT tally_id FROM surveys_participant WHERE id = %(id)s)""",
)
FAREWELL = Statement(
    "farewell",
    f"""SELECT {ENDED.sql}, {STUDY.sql}, {ENDING.sql}
    FROM surveys_participant p JOIN surveys_study s ON s.id = p.study_id
    LEFT JOIN surveys_ending e ON e.study_id = s.id WHERE p.id = %(id)s""",
)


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


class Farewell(NamedTuple):
    participant: Participant
    study: Study
    endings: dict[str, Ending]


def published(slug: str) -> tuple[Study, Version] | None:
    for row in map(iter, run(PUBLISHED, slug=slug)):
        study = STUDY.take(row)
        study.current_version = version = VERSION.take(row)
        return study, version
    return None


def tallies(study: Study, version: Version) -> list[Tally]:
    return [TALLY.take(row) for row in run(TALLIES, study=study.pk, cohort=version.cohort)]


def places(study: Study, version: Version, since: datetime, *, lock: bool) -> dict[Tally, int]:
    """Each tally, with how many are under way in its group. On SQLite, any transaction is the lock."""
    # The count is a statement of its own, so that it sees those who held the lock before.
    statements = (LOCK_TALLIES, PLACES) if lock and connection.vendor == "postgresql" else (PLACES,)
    rows = run(*statements, study=study.pk, cohort=version.cohort, since=_time(since))
    return {TALLY.take(row): row[-1] for row in rows}


def returning(study: Study, digest: str) -> Participant | None:
    return next(map(ENDED.take, run(RETURNING, study=study.pk, digest=digest)), None)


def enrol(parameters: dict[str, str], **values: Any) -> bool:
    """False if someone already has the token or the recruiter ID."""
    return run(ENROL, parameters=_json(parameters), now=_time(timezone.now()), **values) == 1


def find(token_or_id: str | int) -> Whereabouts | None:
    rows = run(FIND_BY_ID if isinstance(token_or_id, int) else FIND_BY_TOKEN, key=token_or_id)
    return Whereabouts(*rows[0]) if rows else None


def save(who: Whereabouts, submission: Submission, next_position: int, status: str) -> bool:
    """Stores the page and moves on, both or neither: neither if the participant had already left it."""
    now = _time(timezone.now())
    values = {
        **submission._asdict(),
        "answers": _json(submission.answers),
        "option_orders": _json(submission.option_orders) if submission.option_orders else None,
        "id": who.id,
        "seed": who.seed,
        "position": who.position,
        "next_position": next_position,
        "status": status,
        "shown_at": _time(who.last_active_at),
        "now": now,
        "ended_at": None if status == "incomplete" else now,
    }
    if status != "complete":
        return bool(run(ADVANCE, RECORD, **values))
    with transaction.atomic():
        if stored := bool(run(ADVANCE, RECORD, **values)):
            run(COUNT_FINISHER, id=who.id)
    return stored


def farewell(who: Whereabouts) -> Farewell:
    rows = run(FAREWELL, id=who.id)
    first = iter(rows[0])
    endings = [ENDING.take(row[-len(ENDING.fields) :]) for row in rows]
    return Farewell(ENDED.take(first), STUDY.take(first), {e.kind: e for e in endings if e.pk})


def _time(moment: datetime | None) -> Any:
    return connections["default"].ops.adapt_datetimefield_value(moment)


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
