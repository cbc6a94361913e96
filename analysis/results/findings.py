"""Every comparison of a plan, run on one sample and corrected family by family."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from analysis import statistics as st
from analysis.data.strata import Rows
from analysis.results.comparisons import Prepared, Sides
from analysis.spec.comparison_kinds import kind_of
from analysis.spec.parts import Comparison
from analysis.statistics.samples import Floats, Integers, sizes

ADJUSTERS = {"holm": st.holm, "bonferroni": st.bonferroni}


@dataclass(eq=False)
class TestedContrast:
    """One test of a comparison: of all its sides together, or of one pair of them."""

    prepared: Prepared
    sides: Sides
    result: st.Result
    # A pair that follows an overall test is corrected with the other pairs of that test alone.
    follows_up: bool
    p_adjusted: float = nan
    family_size: int = 1

    @property
    def comparison(self) -> Comparison:
        return self.prepared.comparison

    @property
    def names(self) -> list[str]:
        return [self.prepared.names[side] for side in self.sides]

    @property
    def contrast(self) -> str:
        """The test's short name, such as “a vs b”."""
        kind = kind_of(self.comparison)
        names = [*self.names, f"{self.comparison.value:g}"] if kind.against_value else self.names
        return kind.wording.joiner.join(names)

    @property
    def family(self) -> str:
        comparison = self.comparison
        return f"pairs of {comparison.key}" if self.follows_up else comparison.family_name


def run_comparisons(comparisons: Sequence[Prepared], rows: Rows) -> list[TestedContrast]:
    """Test every comparison on the participants in `rows`, and correct the p-values."""
    findings = []
    for prepared in comparisons:
        results = prepared.run(rows)
        has_overall = any(len(sides) > 2 for sides in results)
        for sides, result in results.items():
            findings.append(
                TestedContrast(prepared, sides, result, follows_up=has_overall and len(sides) == 2)
            )
    adjusted, family_sizes = adjust(findings, np.array([finding.result.p for finding in findings]))
    for finding, p, size in zip(findings, adjusted.tolist(), family_sizes.tolist(), strict=True):
        finding.p_adjusted, finding.family_size = p, size
    return findings


def adjust(findings: Sequence[TestedContrast], ps: Floats) -> tuple[Floats, Integers]:
    """Return the corrected p-values, and how many estimable tests are in each one's family.

    `ps` has an entry for each finding, or a row of such entries for each of many studies.
    """
    families = defaultdict(list)
    for index, finding in enumerate(findings):
        if finding.comparison.correction in ADJUSTERS:
            families[finding.family].append(index)
    adjusted, family_sizes = ps.copy(), np.ones(ps.shape, dtype=np.intp)
    for members in families.values():
        family = ps[..., members]
        corrections = {findings[index].comparison.correction for index in members}
        by_correction = {name: ADJUSTERS[name](family) for name in corrections}
        size = sizes(family)
        for position, index in enumerate(members):
            adjusted[..., index] = by_correction[findings[index].comparison.correction][..., position]
            family_sizes[..., index] = size
    return adjusted, family_sizes
