"""The plan's comparisons, run on the planned sample and on those that show what the exclusions did."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.data.dataset import Dataset
from analysis.data.strata import Mask
from analysis.results.comparisons import prepare
from analysis.results.findings import Finding, run_comparisons
from analysis.spec.rules import differs_by_group
from analysis.wording import listed

MAIN = "main"


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    description: str
    members: Mask
    findings: list[Finding]

    @property
    def size(self) -> int:
        return int(self.members.sum())

    @property
    def own_findings(self) -> list[Finding]:
        """Those that do not repeat a published analysis, which would be no repeat on other people."""
        return [finding for finding in self.findings if finding.comparison.role != "as_published"]

    @property
    def reported(self) -> list[Finding]:
        return self.findings if self.name == MAIN else self.own_findings

    def missing(self, finding: Finding) -> int:
        """How many members belong in a test, but lack a value that it needs."""
        prepared, sides = finding.prepared, finding.sides
        if not sides:
            return 0
        expected = np.any([prepared.expected[side] for side in sides], axis=0)
        return int(np.count_nonzero(self.members & expected & ~prepared.used(sides)))


def run_samples(data: Dataset) -> list[Sample]:
    """The main sample comes first."""
    prepared = [prepare(data.scorer, comparison) for comparison in data.plan.comparisons]
    samples: list[Sample] = []
    for name, description, members in _memberships(data):
        same = (sample.findings for sample in samples if np.array_equal(sample.members, members))
        findings = next(same, None) or run_comparisons(prepared, np.flatnonzero(members))
        samples.append(Sample(name, description, members, findings))
    return samples


def _memberships(data: Dataset) -> Iterator[tuple[str, str, Mask]]:
    exclusions = data.exclusions
    yield MAIN, "With the planned exclusions", exclusions.analyzed
    if uneven := [rule for rule in data.plan.rules if differs_by_group(rule, data.scorer.layouts)]:
        titles = listed([f"“{rule.title}”" for rule in uneven])
        yield "waived for everyone", f"With {titles} waived for everyone", exclusions.without(uneven)
    everyone = exclusions.without([r for r in exclusions.rules if r.kind not in ("ending", "unfinished")])
    kept = (everyone & ~data.scorer.finished).any()
    whom = "all who finished" + (", and the unfinished whom the plan keeps" if kept else "")
    yield "without exclusions", f"Without exclusions: {whom}", everyone
