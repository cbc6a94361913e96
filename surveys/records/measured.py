"""Writes cached measures, so that none outlives the answers that it came from."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from django.db import OperationalError, transaction

from surveys.models import Measured, Participant

logger = logging.getLogger(__name__)


class Renewal(NamedTuple):
    row: Measured
    # The `trials` that were cached when the work began, or None if there were none.
    replaces: str | None


def keep_measured(renewals: Sequence[Renewal]) -> None:
    """Stores them in one short transaction. A full or busy database must not keep anyone from their data."""
    if not renewals:
        return
    try:
        with transaction.atomic():
            Measured.objects.bulk_create(
                _still_wanted(renewals),
                update_conflicts=True,
                unique_fields=["participant"],
                update_fields=["trials", "filled_for", "filled_to", "retry_at"],
            )
    except OperationalError as error:
        logger.warning("Measures could not be cached: %s", error)


def _still_wanted(renewals: Sequence[Renewal]) -> list[Measured]:
    """Leaves out whoever was erased or deleted meanwhile, and what would undo another process's work."""
    people = Participant.objects.filter(pk__in=[renewal.row.pk for renewal in renewals])
    people = people.exclude(status=Participant.Status.WITHDRAWN)
    # An erasure holds this lock too, so it either is seen here or comes later and deletes these rows.
    present = set(people.select_for_update(skip_locked=True, no_key=True).values_list("pk", flat=True))
    cached = dict(Measured.objects.filter(pk__in=present).values_list("pk", "trials"))
    # The background fill has waited for slow measures, so its rows are never the poorer ones.
    return [
        row
        for row, replaces in renewals
        if row.pk in present and (row.filled_for or cached.get(row.pk) == replaces)
    ]
