"""The numbers to recruit, which change while a study runs and are recorded at each publishing."""

from collections.abc import Iterable

from analysis.spec.design import Group
from surveys.models import Study, Tally, Version
from surveys.models.versions import group_outlines
from surveys.records.groupnames import GroupNames


def targets_of(
    study: Study, cohort: int, groups: Iterable[Group], alias: str | None = None
) -> dict[str, int]:
    """Return the number to recruit for each group that has one: its own, or else the study's.

    The groups may be any version's or the draft's, whatever their tallies are called.
    """
    tallies = Tally.objects.using(alias).filter(study=study, cohort=cohort, target__isnull=False)
    by_name = dict(tallies.values_list("group", "target"))
    names = GroupNames(study, cohort, alias).newest if by_name else {}
    own = {identity: by_name[name] for identity, name in names.items() if name in by_name}
    targets = {group.key: own.get(group.identity, study.target_per_group) for group in groups}
    return {key: target for key, target in targets.items() if target}


def sample_has_changed(version: Version, study: Study) -> bool:
    targets = targets_of(study, version.cohort, group_outlines(version.digest))
    return targets != version.targets or (bool(targets) and study.refill != version.refill)
