"""How many people are where, in one query."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count, Max, QuerySet, Sum

from surveys.models import Participant, Study, Version
from surveys.participant.places import current_tallies, is_active, target_of

Origin, Status = Participant.Origin, Participant.Status


def watched(study: Study, version: Version, simulated: bool) -> QuerySet[Participant]:
    """Return the real or the simulated participants of the version's cohort."""
    origins = [Origin.SIMULATED] if simulated else Participant.REAL_ORIGINS
    return study.participants.filter(origin__in=origins, version__cohort=version.cohort).order_by()


@dataclass
class GroupCounts:
    key: str
    target: int | None = None
    # Finishers who count toward the target: not imported and not returned.
    places_filled: int = 0
    counts: Counter[str] = field(default_factory=Counter)


@dataclass
class StudyCounts:
    groups: dict[str, GroupCounts]
    # Each changes whenever the rows that it stands for do, so that slower figures can be kept until then.
    everyone_mark: str
    finishers_mark: str

    @property
    def total(self) -> Counter[str]:
        return sum((group.counts for group in self.groups.values()), Counter())


def count_groups(study: Study, version: Version, simulated: bool) -> StudyCounts:
    groups = {group.key: GroupCounts(group.key) for group in version.design.groups}
    if not simulated:
        for tally in current_tallies(study):
            groups[tally.group] = GroupCounts(tally.group, target_of(tally, study), tally.finished)
    rows = sorted(
        watched(study, version, simulated)
        .values_list("group", "status")
        .annotate(people=Count("pk"), active=Count("pk", filter=is_active(study)))
        .annotate(pages=Sum("position"), newest=Max("pk"))
    )
    for key, status, people, active, *_ in rows:
        counts = groups.setdefault(key, GroupCounts(key)).counts
        counts.update({"started": people, "active": active})
        counts["dropped" if status == Status.INCOMPLETE else status] += people - active
    # Exclusions by hand, erasures and marks all leave an entry in the log.
    common = version.pk, version.published_at, simulated, study.log.values_list("pk", flat=True).first()
    finishers = [(key, *figures) for key, status, *figures in rows if status == Status.COMPLETE]
    return StudyCounts(groups, repr((common, rows)), repr((common, finishers)))
