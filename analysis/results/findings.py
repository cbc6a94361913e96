"""Every comparison of a plan, run on one sample and corrected family by family."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

from analysis import statistics as st
from analysis.data.strata import Rows
from analysis.results.comparisons import Prepared, Sides
from analysis.spec.plan import Comparison

ADJUSTERS = {"holm": st.holm, "bonferroni": st.bonferroni}


@dataclass(eq=False)
class Finding:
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
        if self.comparison.kind == "value":
            return f"{self.names[0]} vs {self.comparison.value:g}"
        return (" with " if self.comparison.kind == "correlation" else " vs ").join(self.names)

    @property
    def family(self) -> str:
        comparison = self.comparison
        return f"pairs of {comparison.key}" if self.follows_up else comparison.family_name


def run_comparisons(comparisons: Sequence[Prepared], rows: Rows) -> list[Finding]:
    findings = []
    for prepared in comparisons:
        results = prepared.run(rows)
        has_overall = any(len(sides) > 2 for sides in results)
        for sides, result in results.items():
            findings.append(Finding(prepared, sides, result, has_overall and len(sides) == 2, result.p))
    families = defaultdict(list)
    for finding in findings:
        if finding.comparison.correction in ADJUSTERS:
            families[finding.family].append(finding)
    for family in families.values():
        _adjust(family)
    return findings


def _adjust(family: list[Finding]) -> None:
    ps, size = [finding.result.p for finding in family], sum(f.result.estimable for f in family)
    adjusted = {name: ADJUSTERS[name](ps) for name in {f.comparison.correction for f in family}}
    for index, finding in enumerate(family):
        finding.p_adjusted, finding.family_size = float(adjusted[finding.comparison.correction][index]), size
