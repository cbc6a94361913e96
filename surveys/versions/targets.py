"""The numbers to recruit, which change while a study runs and are recorded at each publishing."""

from collections.abc import Iterable

from analysis.spec.design import Group
from surveys.models import Study, Tally, Version


def targets_of(
    study: Study, cohort: int, groups: Iterable[Group], alias: str | None = None
) -> dict[str, int]:
    """Return the number to recruit for each group that has one: its own, or else the study's."""
    tallies = Tally.objects.using(alias).filter(study=study, cohort=cohort, target__isnull=False)
    own = dict(tallies.values_list("group", "target"))
    targets = {group.key: own.get(group.key, study.target_per_group) for group in groups}
    return {key: target for key, target in targets.items() if target}


def sample_has_changed(version: Version, study: Study) -> bool:
    targets = targets_of(study, version.cohort, version.design.groups)
    return targets != version.targets or (bool(targets) and study.refill != version.refill)
