"""Telling a request for a study's data from one that was made before the team changed something."""

import msgspec
from django.db.models import Count, Max
from django.http import HttpRequest

from surveys.models import Participant, Study
from surveys.versions.plans import working_plan


def job_key(request: HttpRequest, study: Study) -> str:
    """Return a key with which a request joins no job that began before an exclusion, import or new plan.

    Live participants' progress is left out, or a slow job on an open study would never be current.
    """
    stored = study.participants.filter(origin__in=[Participant.Origin.IMPORTED, Participant.Origin.SIMULATED])
    state = [
        request.get_full_path(),
        study.title,
        study.current_version_id,
        # Counted, since entries do not commit in the order of their IDs.
        study.log.count(),
        stored.aggregate(Count("pk"), Max("pk")),
        working_plan(study),
    ]
    return msgspec.json.encode(state).decode()
