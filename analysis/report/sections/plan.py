"""The section on the plan: whether the analysis follows the frozen one, and the text of the methods."""

from collections.abc import Sequence

from analysis.data.context import Context
from analysis.report.blocks import Prose, ReportPart, ReportSection
from analysis.results.methods import MethodsPart


def plan_section(
    context: Context, departures: Sequence[str], methods: Sequence[MethodsPart], *, has_imported: bool
) -> ReportSection:
    blocks: list[ReportPart] = []
    frozen = f"The plan was frozen with version {context.frozen_version} on {context.frozen_on}."
    if context.frozen_plan is None:
        blocks.append(Prose(["No plan has been frozen, as the study has not been published."]))
    elif departures:
        blocks.append(Prose([f"{frozen} This analysis departs from it:"], "Departures from the frozen plan"))
        blocks.append(Prose(departures, bullets=True))
    else:
        blocks.append(Prose([f"{frozen} This analysis follows it."]))
    if context.frozen_plan and has_imported:
        warning = "Imported answers may have been collected, and seen, before the plan was frozen."
        blocks.append(Prose([warning]))
    blocks += [Prose(paragraphs, heading, folded=True) for heading, paragraphs in methods]
    return ReportSection("plan", "Plan and methods", blocks)
