"""The numbers to recruit, which change while a study runs and are recorded at each publishing."""

from collections.abc import Iterable

from analysis.spec.design import Group
from surveys.models import Study, Tally, Version


def targets_of(
    study: Study, cohort: int, groups: Iterable[Group], alias: str | None = None
) -> dict[str, int]:
    tallies = Tally.objects.using(alias).filter(study=study, cohort=cohort, target__isnull=False)
    own = dict(tallies.values_list("group", "target"))
    return {group.key: target for group in groups if (target := own.get(group.key, study.target_per_group))}


def sample_has_changed(version: Version, study: Study) -> bool:
    targets = targets_of(study, version.cohort, version.design.groups)
    return targets != version.targets or (bool(targets) and study.refill != version.refill)
