"""Keeps each study's exclusions and curves ready. Only the worker's part loads pandas.

Nothing tells it of a change. A summary is out of date when the marks that it was made under no longer hold.
"""

import logging
from datetime import timedelta
from functools import cached_property, partial

import msgspec
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Count, Max, QuerySet, Sum
from django.utils import timezone

from analysis.errors import InputError
from analysis.hashing import hash_of
from surveys.models import Curve, Participant, Study, Summary, Tally
from surveys.monitor.counts import watched
from surveys.records.exclusions import basis_of
from workspace.jobs.forgetting import wait_for_erasure
from workspace.jobs.running import FAULT
from workspace.jobs.upkeep import Upkeep
from workspace.snapshot import snapshot

Kind = Summary.Kind
GOOD_FOR = timedelta(hours=1)
RETRY_AFTER = timedelta(minutes=5)
logger = logging.getLogger(__name__)


class Marks:
    """The state of a published study's real or simulated data, as `Summary` describes it."""

    def __init__(self, study: Study, simulated: bool, alias: str = DEFAULT_DB_ALIAS) -> None:
        self.study, self.simulated, self.alias = study, simulated, alias

    @cached_property
    def basis(self) -> str:
        return basis_of(self.study, self.alias)

    @cached_property
    def mark(self) -> str:
        assert self.study.current_version
        people = watched(self.study, self.study.current_version, self.simulated).using(self.alias)
        finishers = people.filter(status=Participant.Status.COMPLETE).aggregate(Count("pk"), Max("pk"))
        curves = list(Curve.objects.using(self.alias).filter(study=self.study).values_list())
        facts = self.basis, finishers, curves
        return hash_of(facts)

    @cached_property
    def places_filled(self) -> int:
        tallies = Tally.objects.using(self.alias).filter(study=self.study)
        return int(tallies.aggregate(filled=Sum("finished", default=0))["filled"])


def summary_for(marks: Marks, kind: Summary.Kind) -> Summary:
    """Return the stored summary, and ask for a new one if it `is_wanted`.

    One whose basis has gone could mislead, so an empty one stands in for it.
    """
    which = {"study": marks.study, "kind": kind, "simulated": marks.simulated}
    summary = Summary.objects.filter(**which).first() or Summary(**which)
    if not summary.is_wanted and (summary.mark != marks.mark or _has_expired(summary)):
        summary.is_wanted = True
        Summary.objects.bulk_create(
            [Summary(**which, is_wanted=True)],
            update_conflicts=True,
            unique_fields=list(which),
            update_fields=["is_wanted"],
        )
    return summary if summary.basis == marks.basis else Summary(**which, is_wanted=True)


def _has_expired(summary: Summary) -> bool:
    return summary.expires is None or summary.expires <= timezone.now()


def _due(kind: Summary.Kind, studies: QuerySet[Study]) -> set[tuple[int, bool]]:
    """Return the study's ID, and whether it is of simulated people, for each summary to make."""
    wanted = Summary.objects.filter(study__in=studies, kind=kind, is_wanted=True)
    due = set(wanted.values_list("study", "simulated"))
    if kind == Kind.EXCLUSIONS:
        # A paused study is ready to be reopened.
        refilling = studies.filter(refill=True, state__in=[Study.State.OPEN, Study.State.PAUSED])
        due |= {(study.pk, False) for study in refilling.only("current_version") if _needs_counting(study)}
    return due


def _needs_counting(study: Study) -> bool:
    """Its cost does not grow with the number of participants."""
    marks = Marks(study, simulated=False)
    if not marks.places_filled:
        return False
    summary = study.summaries.filter(kind=Kind.EXCLUSIONS, simulated=False).first()
    if summary is None or _has_expired(summary):
        return True
    return (summary.places_filled, summary.basis) != (marks.places_filled, marks.basis)


def due_studies(kind: Summary.Kind) -> list[int]:
    return sorted({study_id for study_id, _ in _due(kind, Study.objects.all())})


def summarize(kind: Summary.Kind, study_id: int) -> None:
    """Make and store the study's summaries of this kind that are due."""
    for _, simulated in _due(kind, Study.objects.filter(pk=study_id)):
        _store(_made(study_id, kind, simulated))


def _made(study_id: int, kind: Summary.Kind, simulated: bool) -> Summary:
    # The marks and the data are of one moment.
    with snapshot() as alias:
        study = Study.objects.using(alias).get(pk=study_id)
        marks = Marks(study, simulated, alias)
        summary = Summary(study_id=study_id, kind=kind, simulated=simulated)
        summary.basis, summary.mark, summary.places_filled = marks.basis, marks.mark, marks.places_filled
        try:
            summary.content = _content(study, kind, simulated)
        except Exception as error:
            # Stored like a result, so that it is shown, and is tried again only after a change or a while.
            logger.exception("The %s of the study “%s” could not be worked out.", kind, study.slug)
            summary.problem = str(error) if isinstance(error, InputError) else FAULT
    summary.expires = timezone.now() + (RETRY_AFTER if summary.problem else GOOD_FOR)
    return summary


def _content(study: Study, kind: Summary.Kind, simulated: bool) -> str:
    from surveys.results.summaries import curves_svg, excluded_counts

    if kind == Kind.CURVES:
        return curves_svg(study, simulated)
    return msgspec.json.encode(excluded_counts(study, simulated)).decode()


@transaction.atomic
def _store(summary: Summary) -> None:
    """Drop it if its basis has gone meanwhile, since it may show someone who has been erased."""
    wait_for_erasure(summary.study_id)
    study = Study.objects.filter(pk=summary.study_id).first()
    if study and basis_of(study) == summary.basis:
        Summary.objects.bulk_create(
            [summary],
            update_conflicts=True,
            unique_fields=["study", "kind", "simulated"],
            update_fields=["content", "problem", "basis", "mark", "places_filled", "expires", "is_wanted"],
        )


# They are apart, so that refilling never waits for a drawing.
COUNTING = Upkeep(partial(due_studies, Kind.EXCLUSIONS), partial(summarize, Kind.EXCLUSIONS))
DRAWING = Upkeep(partial(due_studies, Kind.CURVES), partial(summarize, Kind.CURVES))
