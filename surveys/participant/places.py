"""Places in groups: held by finishers, and by anyone recently active."""

import functools
import secrets
import threading
import time
from collections.abc import Mapping
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from surveys.models import Participant, Study, Tally, Version
from surveys.models.versions import group_keys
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
    """Returns each current group's tally, with how many in it are under way and recently active."""
    if (version := study.current_version) is None:
        return {}
    groups = _groups(version)
    places = store.places(study, version, _active_since(study), lock=lock)
    return {tally: active for tally, active in places.items() if tally.group in groups}


def _active_since(study: Study) -> datetime:
    return timezone.now() - timedelta(minutes=study.place_minutes)


def _groups(version: Version) -> list[str]:
    return group_keys(version.digest)


def least_filled(study: Study, excluded: Mapping[str, int], *, lock: bool = False) -> Tally | None:
    """Returns the tally of the group to join, breaking ties at random, or None if every group is full.

    `excluded` says, by group, how many finishers not to count.
    """
    places = _places(study, lock=lock)
    # Unequal targets fill at the same pace, so that no group is recruited later than the others.
    all_have_targets = all(target_of(tally, study) is not None for tally in places)
    fills = {}
    for tally, active in places.items():
        taken = tally.finished + active - excluded.get(tally.group, 0)
        target = target_of(tally, study)
        if target is None or taken < target:
            fills[tally] = taken / target if target and all_have_targets else taken
    if not fills:
        return None
    lowest = min(fills.values())
    return secrets.choice([tally for tally, fill in fills.items() if fill == lowest])


def places_to_refill(study: Study, version: Version) -> Mapping[str, int] | None:
    """Returns how many excluded finishers to replace in each group, or None if the study is full.

    Nobody is replaced while other places are left. This may run the plan's exclusions, which is slow, so
    call it before taking the lock.
    """
    tallies = [tally for tally in store.tallies(study, version) if tally.group in _groups(version)]
    if any(target_of(tally, study) is None for tally in tallies) or least_filled(study, {}):
        return {}
    if not study.refill:
        return None
    period = int(time.time() // RECHECK_EXCLUSIONS_SECONDS)
    finished = sum(tally.finished for tally in tallies)
    with _excluding:
        excluded = _excluded_counts(study, version.pk, finished, period)
    return excluded if least_filled(study, excluded) else None


@functools.lru_cache(maxsize=16)
def _excluded_counts(study: Study, *freshness: int | None) -> Mapping[str, int]:
    """Runs the plan's exclusions again whenever any value in `freshness` has changed."""
    from surveys.results.summaries import excluded_counts

    return excluded_counts(study, holding_places=True)


def is_active(study: Study) -> Q:
    since = _active_since(study)
    taking_part = [Participant.Origin.LIVE, Participant.Origin.TEST]
    return Q(status=Participant.Status.INCOMPLETE, origin__in=taking_part, last_active_at__gt=since)


def has_dropped_out(study: Study) -> Q:
    return Q(status=Participant.Status.INCOMPLETE) & ~is_active(study)
