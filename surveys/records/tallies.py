"""Changes who holds a place in a group, and keeps each group's count of finishers true."""

from django.db import transaction
from django.db.models import QuerySet

from surveys.models import Participant, Study, Tally


@transaction.atomic
def release_places(participants: QuerySet[Participant]) -> None:
    """Stops these people from counting toward balance and targets."""
    holders = participants.filter(tally__isnull=False).select_for_update()
    tally_ids = dict(holders.values_list("pk", "tally"))
    Participant.objects.filter(pk__in=list(tally_ids)).update(tally=None)
    _recount(Tally.objects.filter(pk__in=set(tally_ids.values())))


@transaction.atomic
def give_places(study: Study, participants: QuerySet[Participant]) -> None:
    """Counts each of these people in their own group and cohort, even beyond its target."""
    changed = []
    for tally in study.tallies.all():
        members = participants.filter(group=tally.group, version__cohort=tally.cohort)
        if members.update(tally=tally):
            changed.append(tally.pk)
    _recount(Tally.objects.filter(pk__in=changed))


def _recount(tallies: QuerySet[Tally]) -> None:
    for tally in tallies.select_for_update(no_key=True):
        finishers = tally.participants.filter(study=tally.study_id, status=Participant.Status.COMPLETE)
        tally.finished = finishers.count()
        tally.save(update_fields=["finished"])
