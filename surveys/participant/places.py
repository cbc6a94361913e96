"""Places in groups: held by finishers, and by anyone recently active."""

import functools
import secrets
import threading
import time
from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from surveys.models import Participant, Study, Tally, Version
from surveys.records import store

RECHECK_EXCLUSIONS_SECONDS = 60
# When a crowd arrives, one thread runs the exclusions and the others take its result.
_excluding = threading.Lock()


def current_tallies(study: Study) -> QuerySet[Tally]:
    if (version := study.current_version) is None:
        return Tally.objects.none()
    return study.tallies.filter(cohort=version.cohort, group__in=_groups(version))


def target_of(tally: Tally, study: Study) -> int | None:
    return study.target_per_group if tally.target is None else tally.target


def _places(study: Study, *, lock: bool = False) -> dict[Tally, int]:
    if (version := study.current_version) is None:
        return {}
    since, groups = timezone.now() - timedelta(minutes=study.place_minutes), _groups(version)
    places = store.places(study, version, since, lock=lock)
    return {tally: active for tally, active in places.items() if tally.group in groups}


def _groups(version: Version) -> list[str]:
    return [group.key for group in version.design.groups]


def least_filled(study: Study, excluded: Mapping[str, int], *, lock: bool = False) -> Tally | None:
    """None when every group has reached its target. Ties are broken at random."""
    places = _places(study, lock=lock)
    # Unequal targets fill at the same pace, so that no group is recruited later than the others.
    all_have_targets = all(target_of(tally, study) is not None for tally in places)
    fills = {}
    for tally, active in places.items():
        taken, target = tally.finished + active - excluded.get(tally.group, 0), target_of(tally, study)
        if target is None or taken < target:
            fills[tally] = taken / target if target and all_have_targets else taken
    lowest = min(fills.values(), default=None)
    return secrets.choice([tally for tally, fill in fills.items() if fill == lowest]) if fills else None


def places_to_refill(study: Study, version: Version) -> Mapping[str, int] | None:
    """Places held by excluded finishers, by group, once a study that refills them has no others left.

    None if the study is full. It may run the plan's exclusions, so call it before taking the lock.
    """
    tallies = [tally for tally in store.tallies(study, version) if tally.group in _groups(version)]
    if any(target_of(tally, study) is None for tally in tallies) or least_filled(study, {}):
        return {}
    if not study.refill:
        return None
    period = int(time.time() // RECHECK_EXCLUSIONS_SECONDS)
    with _excluding:
        excluded = _excluded_counts(study, version.pk, sum(t.finished for t in tallies), period)
    return excluded if least_filled(study, excluded) else None


@functools.lru_cache(maxsize=16)
def _excluded_counts(study: Study, *freshness: int | None) -> Mapping[str, int]:
    from surveys.results.summaries import excluded_counts

    return excluded_counts(study, holding_places=True)


def release_places(participants: QuerySet[Participant]) -> None:
    """These people stop counting toward balance and targets."""
    with transaction.atomic():
        held = list(participants.filter(tally__isnull=False).select_for_update().values_list("pk", "tally"))
        Participant.objects.filter(pk__in=[pk for pk, _ in held]).update(tally=None)
        recount(Tally.objects.filter(pk__in={tally for _, tally in held}))


def recount(tallies: QuerySet[Tally]) -> None:
    with transaction.atomic():
        for tally in tallies.select_for_update(no_key=True):
            tally.finished = tally.participants.filter(study=tally.study_id, status="complete").count()
            tally.save(update_fields=["finished"])


def is_active(study: Study) -> Q:
    since = timezone.now() - timedelta(minutes=study.place_minutes)
    taking_part = [Participant.Origin.LIVE, Participant.Origin.TEST]
    return Q(status=Participant.Status.INCOMPLETE, origin__in=taking_part, last_active_at__gt=since)


def has_dropped_out(study: Study) -> Q:
    return Q(status=Participant.Status.INCOMPLETE) & ~is_active(study)
