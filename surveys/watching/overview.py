"""All that the Watch tab shows. What is slow to work out is kept until the data under it changes."""

import functools
import hashlib
from dataclasses import dataclass

from surveys.models import Study, Version
from surveys.watching.counts import Counts, count_groups
from surveys.watching.pages import PageFigures, page_figures

KEPT = 16


@dataclass
class Overview:
    study: Study
    version: Version
    simulated: bool

    @functools.cached_property
    def counts(self) -> Counts:
        return count_groups(self.study, self.version, self.simulated)

    @functools.cached_property
    def analysis_mark(self) -> str:
        from surveys.results.plans import working_plan

        inputs = f"{self.counts.finishers_mark} {working_plan(self.study)}"
        return hashlib.sha256(inputs.encode()).hexdigest()[:16]

    def pages(self) -> list[PageFigures]:
        return _pages(self.study, self.version, self.simulated, self.counts.everyone_mark)

    def excluded(self) -> dict[str, int]:
        anyone_finished = self.counts.total["complete"]
        return _excluded(self.study, self.simulated, self.analysis_mark) if anyone_finished else {}

    def curves(self) -> str:
        return _curves(self.study, self.simulated, self.analysis_mark)


@functools.lru_cache(maxsize=KEPT)
def _pages(study: Study, version: Version, simulated: bool, mark: str) -> list[PageFigures]:
    return page_figures(study, version, simulated)


@functools.lru_cache(maxsize=KEPT)
def _excluded(study: Study, simulated: bool, mark: str) -> dict[str, int]:
    from surveys.results.summaries import excluded_counts

    return dict(excluded_counts(study, simulated=simulated))


@functools.lru_cache(maxsize=KEPT)
def _curves(study: Study, simulated: bool, mark: str) -> str:
    from surveys.results.summaries import curves_svg

    return curves_svg(study, simulated=simulated)
