"""Fills the cache in the background, slow measures included, so that readers find their work done."""

import math
import os
import time
from collections import defaultdict
from contextlib import closing
from datetime import timedelta

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from analysis.hashing import hash_of
from stimuli.engines import VARIABLE
from surveys.measures.code import code_digest
from surveys.measures.pages import pages_by_version
from surveys.measures.people import measured, people_in
from surveys.measures.trials import Measurer, TaskPage, every_measure
from surveys.models import Measured, Participant, Study, Version
from surveys.plugins import MissingPluginError
from surveys.tasks import task_kinds
from workspace.jobs.upkeep import Upkeep
from workspace.progress import progress_bar

# Someone who has not finished is measured once they have been away for this long.
LEFT_AFTER = timedelta(hours=1)
SECONDS_A_TURN = 20
# For each version's digest, the kinds of task whose measures are cached. It spares reading the design again.
_cached_kinds: dict[str, set[str]] = {}


def unmeasured_studies() -> list[Study]:
    """Return the studies for which `fill` has work. It reads no answers and no events."""
    by_study = defaultdict(list)
    for version in Version.objects.all():
        by_study[version.study_id].append(version)
    due = []
    for study_id, versions in by_study.items():
        mark = _mark(versions)
        if mark and _unmeasured(versions, mark).exists():
            due.append(study_id)
    return list(Study.objects.filter(pk__in=due))


def fill(study: Study, seconds: float = math.inf) -> int:
    """Measure whoever is unmeasured, for about so long at most, and return how many.

    It may be killed, or run twice at once.
    """
    deadline = time.monotonic() + seconds
    versions = list(study.versions.all())
    mark = _mark(versions)
    if not mark:
        return 0
    people = people_in(_unmeasured(versions, mark))
    taken = {person.version_id for person in people}
    designs = {version.pk: version.design for version in versions if version.pk in taken}
    pages = pages_by_version(designs, versions[-1].design)
    measuring = measured(people, pages, DEFAULT_DB_ALIAS, Measurer(every_measure), filling_for=mark)
    count = 0
    with closing(measuring), progress_bar("participants", total=len(people)) as progress:
        for _ in measuring:
            count += 1
            progress.update()
            if time.monotonic() >= deadline:
                break
    return count


def _mark(versions: list[Version]) -> str:
    """Return a hash of the study's code, gold standards and engines, or nothing if it caches no measures."""
    try:
        kinds = {kind for version in versions for kind in _kinds_of(version)}
        codes = sorted(code_digest(task_kinds()[kind].__module__) for kind in kinds)
    except MissingPluginError:
        return ""  # Its readers are told.
    facts = versions[-1].digest, codes, os.environ.get(VARIABLE, "")
    return hash_of(facts) if codes else ""


def _kinds_of(version: Version) -> set[str]:
    if version.digest not in _cached_kinds:
        # Most studies have no task, and a study file is much less to read than its design.
        all_pages = version.design.pages if '"tasks"' in version.document_json else []
        pages = (TaskPage(page, page.task) for page in all_pages if page.task)
        _cached_kinds[version.digest] = {page.task.kind for page in pages if page.is_cached}
    return _cached_kinds[version.digest]


def _unmeasured(versions: list[Version], mark: str) -> QuerySet[Participant]:
    now = timezone.now()
    people = Participant.objects.filter(
        study=versions[0].study_id,
        # One that is published meanwhile waits for the next fill.
        version__in=versions,
        origin__in=[*Participant.REAL_ORIGINS, Participant.Origin.SIMULATED],
    )
    under_way = Q(
        origin=Participant.Origin.LIVE,
        status=Participant.Status.INCOMPLETE,
        last_active_at__gt=now - LEFT_AFTER,
    )
    filled = Measured.objects.filter(pk=OuterRef("pk"), filled_for=mark, filled_to=OuterRef("position"))
    settled = filled.exclude(retry_at__lte=now)
    return people.exclude(status=Participant.Status.WITHDRAWN).exclude(under_way).exclude(Exists(settled))


def _take_turn(study_id: int) -> None:
    for study in Study.objects.filter(pk=study_id):  # It may have been deleted meanwhile.
        fill(study, SECONDS_A_TURN)


FILLING = Upkeep(lambda: [study.pk for study in unmeasured_studies()], _take_turn)
