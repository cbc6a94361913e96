"""All that the Watch tab shows. What is slow to work out is kept until the data under it changes."""

import functools
import hashlib
from dataclasses import dataclass

from analysis.caching import WORKED_OUT
from surveys.models import Study, Version
from surveys.monitor.counts import StudyCounts, count_groups
from surveys.monitor.pages import PageFigures, page_figures

MOST_PAGES_ANALYZED_AT_ONCE = 10_000


@dataclass
class Overview:
    study: Study
    version: Version
    simulated: bool

    @functools.cached_property
    def counts(self) -> StudyCounts:
        return count_groups(self.study, self.version, self.simulated)

    @functools.cached_property
    def analysis_mark(self) -> str:
        """A digest that changes whenever the finishers or the plan do."""
        from surveys.versions.plans import working_plan

        inputs = f"{self.counts.finishers_mark} {working_plan(self.study)}"
        return hashlib.sha256(inputs.encode()).hexdigest()[:16]

    def pages(self) -> list[PageFigures]:
        return _pages(self.study, self.version, self.simulated, self.counts.everyone_mark)

    @property
    def is_slow_to_analyze(self) -> bool:
        pages = max(len(group.page_order) for group in self.version.design.groups)
        return self.counts.total["started"] * pages > MOST_PAGES_ANALYZED_AT_ONCE

    def excluded(self, holding_places: bool = False) -> dict[str, int]:
        if not self.counts.total["complete"]:
            return {}
        return _excluded(self.study, self.simulated, holding_places, self.analysis_mark)

    def count_exclusions(self) -> None:
        excluded = self.excluded()
        refilled = self.excluded(holding_places=True) if self.study.refill and not self.simulated else {}
        for key, group in self.counts.groups.items():
            group.counts["excluded"] = excluded.get(key, 0)
            group.places_filled -= refilled.get(key, 0)

    def curves(self) -> str:
        return _curves(self.study, self.simulated, self.analysis_mark)


# In these three, `mark` only keys the cache.
@WORKED_OUT.keep
def _pages(study: Study, version: Version, simulated: bool, mark: str) -> list[PageFigures]:
    return page_figures(study, version, simulated)


@WORKED_OUT.keep
def _excluded(study: Study, simulated: bool, holding_places: bool, mark: str) -> dict[str, int]:
    from surveys.results.summaries import excluded_counts

    return excluded_counts(study, simulated=simulated, holding_places=holding_places)


@WORKED_OUT.keep
def _curves(study: Study, simulated: bool, mark: str) -> str:
    from surveys.results.summaries import curves_svg

    return curves_svg(study, simulated=simulated)
