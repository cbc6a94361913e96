import random
import secrets
from collections.abc import Mapping

from django.db import IntegrityError, transaction
from django.utils import timezone

from analysis.design import Group
from surveys.models import Participant, Version
from surveys.running.arrivals import Arrival
from surveys.running.places import current_tallies, least_filled, places_to_refill

# No vowels, so a code spells no word, and no E, so no spreadsheet reads it as a number.
CODE_LETTERS = "23456789BCDFGHJKMNPQRSTVWXZ"


def already_enrolled(arrival: Arrival, token: str) -> Participant | None:
    return Participant.objects.filter(token=token).first() or arrival.returning()


def enrol(arrival: Arrival, version: Version, token: str) -> Participant | None:
    """A new participant, or the one who already has this token or recruiter ID. None if the study is full."""
    participant = None
    if (excluded := places_to_refill(arrival.study)) is not None:
        try:
            participant = _take_place(arrival, version, token, excluded)
        except IntegrityError:
            if (participant := already_enrolled(arrival, token)) is None:
                raise
    return participant or already_enrolled(arrival, token)


@transaction.atomic
def _take_place(
    arrival: Arrival, version: Version, token: str, excluded: Mapping[str, int]
) -> Participant | None:
    # Finishing updates a tally too, so while these are locked nobody moves between the two counts.
    tallies = list(current_tallies(arrival.study).select_for_update(no_key=True))
    if (tally := least_filled(arrival.study, tallies, excluded)) is None:
        return None
    seed, now = secrets.randbits(53), timezone.now()
    return Participant.objects.create(
        study=arrival.study,
        version=version,
        code="P" + "".join(secrets.choice(CODE_LETTERS) for _ in range(9)),
        group=tally.group,
        tally=tally,
        token=token,
        seed=seed,
        page_order=",".join(map(str, shuffled_order(version.design.group(tally.group), seed))),
        consented_at=now,
        last_active_at=now,
        recruiter_id=arrival.recruiter_id,
        recruiter_digest=arrival.digest,
        recruiter_parameters=arrival.parameters,
    )


def shuffled_order(group: Group, seed: int) -> list[int]:
    """Empty when the group has nothing to shuffle."""
    if not any(run.shuffle for run in group.runs):
        return []
    chance = random.Random(seed)
    runs = [chance.sample(run.trials, len(run.trials)) if run.shuffle else run.trials for run in group.runs]
    return [page for trials in runs for trial in trials for page in trial]
