"""A study's whole analysis. Each part is worked out when first read."""

from collections.abc import Iterator
from functools import cached_property
from html import escape
from pathlib import Path

import pandas as pd

from analysis.data.bundle import read_bundle
from analysis.data.dataset import Dataset
from analysis.report import html
from analysis.report.blocks import Figure, Notice, Section, Table, Text
from analysis.report.sections import answers, comparisons, summaries
from analysis.report.sections.detection import detection_section
from analysis.report.sections.labels import labels_section
from analysis.report.sections.notices import SIMULATED, notices
from analysis.report.sections.people import participants_section
from analysis.report.sections.perceived import perceived_section
from analysis.report.sections.rankings import rankings_section
from analysis.report.sections.splits import calibration_section, splits_section
from analysis.results import descriptives, flow
from analysis.results.curves import curve_points
from analysis.results.departures import departures
from analysis.results.descriptives import Asked
from analysis.results.methods import Passage, as_text, methods, sample_size
from analysis.results.samples import Sample, run_samples
from analysis.results.splits import calibration_points, split_scores
from analysis.tables import output_folder, write_frame
from analysis.wording import counted, listed

# Attributes of a report that are also saved, at full precision, as CSV files of the same name.
FRAMES = (
    "tests",
    "flow",
    "exclusions",
    "scores",
    "descriptives",
    "distributions",
    "curves",
    "splits",
    "calibration",
)
# Sections that would be pages of empty tables.
LEFT_OUT_WITH_NOBODY = ("robustness", "scores", "background", "answers")


class Report:
    def __init__(self, data: Dataset) -> None:
        self.data, self.context = data, data.context

    @classmethod
    def from_bundle(cls, path: Path | str) -> "Report":
        return cls(read_bundle(path))

    @cached_property
    def flow(self) -> pd.DataFrame:
        return flow.flow(self.data)

    @property
    def exclusions(self) -> pd.DataFrame:
        return flow.excluded_people(self.data)

    @property
    def tests(self) -> pd.DataFrame:
        return comparisons.tests_frame(self.samples, self.context)

    @property
    def scores(self) -> pd.DataFrame:
        return self.data.scores

    @property
    def descriptives(self) -> pd.DataFrame:
        return descriptives.answer_summaries(self._questions)

    @property
    def distributions(self) -> pd.DataFrame:
        return descriptives.distributions(self._questions)

    @cached_property
    def curves(self) -> pd.DataFrame:
        return curve_points(self.data)

    @cached_property
    def splits(self) -> pd.DataFrame:
        return split_scores(self.data)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        return calibration_points(self.data)

    @cached_property
    def samples(self) -> list[Sample]:
        return run_samples(self.data)

    @cached_property
    def _questions(self) -> list[Asked]:
        return descriptives.questions_asked(self.data)

    @cached_property
    def curves_figure(self) -> Figure | None:
        return summaries.curves_figure(self.data, self.curves)

    @cached_property
    def departures(self) -> list[str]:
        context = self.context
        if context.frozen_plan is None:
            return []
        found = departures(context.frozen_plan, self.data.plan, self.data.scorer.layouts)
        old = sample_size(context.frozen_targets, context.frozen_refill)
        if context.frozen_targets and old != (new := sample_size(context.targets, context.refill)):
            found.append(f"The sample size was changed. Frozen: {old} Now: {new}")
        return found

    @property
    def _imported(self) -> int:
        return int((self.data.scorer.texts("origin") == "imported").sum())

    @cached_property
    def methods(self) -> list[Passage]:
        newest = self.context.designs[max(self.context.designs)]
        people = [self.summary]
        if self._imported:
            people.append("Check that the assignment and procedure below also describe those imported.")
        return [Passage("Participants", people), *methods(newest, self.data.plan)]

    @property
    def summary(self) -> str:
        assigned, finished, analyzed = (
            self.flow[step].sum() for step in ("assigned", "finished", "analyzed")
        )
        who = counted(assigned, "simulated participant" if self.context.simulated else "participant")
        imported = f" Imported from a file: {self._imported:,}." if self._imported else ""
        return f"{who} assigned, {finished:,} finished, {analyzed:,} analyzed.{self._versions()}{imported}"

    def _versions(self) -> str:
        kinds = {
            "Included": self.data.pooled_versions,
            "Left out, as the study started afresh": self.data.left_out_versions,
        }
        return "".join(
            f" {words}: {listed([f'version {number} (n = {n:,})' for number, n in counts.items()])}."
            for words, counts in kinds.items()
            if counts
        )

    @cached_property
    def notices(self) -> list[Notice]:
        return list(notices(self.data, self.flow, bool(self.departures)))

    @cached_property
    def sections(self) -> list[Section]:
        sections = [
            participants_section(self.data, self.flow),
            labels_section(self.data),
            rankings_section(self.data),
            detection_section(self.data),
            perceived_section(self.data),
            summaries.curves_section(self.data, self.curves, self.curves_figure),
            comparisons.comparisons_section(self.samples[0], self.context),
            comparisons.robustness_section(self.samples, self.context),
            summaries.scores_section(self.data, descriptives.score_summaries(self.data)),
            splits_section(self.data.plan, self.splits),
            calibration_section(self.data.plan, self.calibration),
            answers.background_section(self._questions),
            answers.answers_section(self._questions),
            Section("plan", "Plan and methods", list(self._plan_blocks())),
        ]
        if not self.flow["assigned"].any():
            sections = [each for each in sections if each.name not in LEFT_OUT_WITH_NOBODY]
        for block in (block for section in sections for block in section.blocks):
            if self.context.simulated and not isinstance(block, Text):
                block.stamp = SIMULATED
        return [section for section in sections if section.blocks]

    def _plan_blocks(self) -> Iterator[Text]:
        context = self.context
        frozen = f"The plan was frozen with version {context.frozen_version} on {context.frozen_on}."
        if context.frozen_plan is None:
            yield Text(["No plan has been frozen, as the study has not been published."])
        elif self.departures:
            yield Text([f"{frozen} This analysis departs from it:"], "Departures from the frozen plan")
            yield Text(self.departures, bullets=True)
        else:
            yield Text([f"{frozen} This analysis follows it."])
        if context.frozen_plan and self._imported:
            yield Text(["Imported answers may have been collected, and seen, before the plan was frozen."])
        yield from (Text(paragraphs, heading, folded=True) for heading, paragraphs in self.methods)

    @cached_property
    def files(self) -> dict[str, tuple[Table | Figure, str]]:
        """By path: each table and figure, in each of its formats."""
        blocks = (b for section in self.sections for b in section.blocks if not isinstance(b, Text))
        return {block.path(kind): (block, kind) for block in blocks for kind in block.FORMATS}

    def html(self) -> str:
        """One page that needs no other file."""
        return html.page(self)

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{escape(self.html())}" width="100%" height="800"></iframe>'

    def write(self, out: Path | str) -> None:
        with output_folder(out, "analyze") as folder:
            (folder / "methods.txt").write_text(
                as_text(f"Methods: {self.context.title}", self.methods), "utf-8"
            )
            for name in FRAMES:
                frame = getattr(self, name)
                write_frame(
                    folder / f"{name}.csv",
                    frame.assign(data_source=SIMULATED) if self.context.simulated else frame,
                )
            for block in dict.fromkeys(block for block, _ in self.files.values()):
                (folder / block.FOLDER).mkdir(exist_ok=True)
                for kind, content in block.render_all().items():
                    (folder / block.path(kind)).write_bytes(content)
            # Last, so that it finds the figures drawn.
            (folder / "report.html").write_text(self.html(), "utf-8")
