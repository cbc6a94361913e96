"""Which versions a report pools, and the plans and targets that go with them."""

from analysis.data.context import Context
from analysis.results.methods import preregistration
from surveys.exporting.studydata import StudyData
from surveys.models import Study, Version
from surveys.versions.plans import frozen_plan, working_plan
from surveys.versions.targets import targets_of


def pooled_versions(data: StudyData) -> list[Version]:
    """Return the versions of the current cohort that anyone took, and the newest.

    The first one's plan is the frozen one, so that publishing again cannot pass off a later plan as frozen.
    """
    return [version for version in data.versions if version.cohort == data.versions[-1].cohort]


def context_of(data: StudyData) -> Context:
    study, pooled = data.study, pooled_versions(data)
    frozen = pooled[0] if pooled else None
    cohort = frozen.cohort if frozen else 0
    designs = {version.number: version.design for version in pooled} or data.designs
    return Context(
        title=study.title,
        slug=study.slug,
        simulated=data.simulated,
        plan=working_plan(study, data.alias),
        frozen_plan=frozen_plan(frozen) if frozen else None,
        frozen_version=frozen.number if frozen else None,
        frozen_on=frozen.published_at.date().isoformat() if frozen else "",
        frozen_targets=frozen.targets if frozen else {},
        frozen_refill=bool(frozen and frozen.refill),
        targets=targets_of(study, cohort, designs[max(designs)].groups, data.alias),
        refill=study.refill,
        collecting=study.state in (Study.State.OPEN, Study.State.PAUSED),
        designs=designs,
    )


def preregistration_of(version: Version) -> str:
    identity = (
        f"Version {version.number} of “{version.study.slug}” was published on "
        f"{version.published_at:%Y-%m-%d at %H:%M} UTC. Its SHA-256 hash is {version.digest}."
    )
    return preregistration(version.design, frozen_plan(version), identity, version.targets, version.refill)
