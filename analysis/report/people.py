"""The section on who took part, and who is analyzed."""

import pandas as pd

from analysis.dataset import Dataset
from analysis.describing import describe
from analysis.flow import NOT_FINISHED, attrition
from analysis.report import apa
from analysis.report.blocks import Section, Table, Text


def participants_section(data: Dataset, counts: pd.DataFrame) -> Section:
    rules = [f"{rule.title}. {describe(rule, data.scorer.layouts)}" for rule in data.plan.rules]
    blocks: list[Table | Text] = [_flow(data, counts), Text(rules, "The exclusion rules", True, folded=True)]
    if len(counts) > 1:
        blocks.append(_attrition(counts))
    return Section("participants", "Participants", list(blocks))


def _flow(data: Dataset, counts: pd.DataFrame) -> Table:
    reasons = {f"excluded_{rule.key}": rule.title for rule in data.plan.rules if rule.kind != "unfinished"}
    planned = {f"excluded_{rule.key}" for rule in data.plan.exclusion_rules}
    totals = {"assigned": "Assigned", "finished": "Finished", "analyzed": "Analyzed"}
    steps = {
        "assigned": totals["assigned"],
        **NOT_FINISHED,
        "finished": totals["finished"],
        **{name: f"Excluded: {title}" for name, title in reasons.items()},
        "incomplete_analyzed": "Kept although unfinished",
        "analyzed": totals["analyzed"],
    }
    shown = [name for name in steps if name in (*totals, *planned, "incomplete") or counts[name].any()]
    return Table(
        "flow",
        "Participant flow",
        ["Step", *counts["group"], "All"],
        [[steps[name], *(f"{n:,}" for n in [*counts[name], counts[name].sum()])] for name in shown],
        "Someone who meets several rules is counted under the first.",
        totals=[shown.index(name) for name in totals],
    )


def _attrition(counts: pd.DataFrame) -> Table:
    started = counts["assigned"] - counts["screened_out"]
    shares = [(started - counts["finished"]) / started, counts["excluded"] / counts["finished"]]
    rows = []
    for (name, result), rates in zip(attrition(counts).items(), shares, strict=True):
        verdict = (
            "Unequal: interpret group differences with care" if result.p < 0.05 else "No sign of inequality"
        )
        rows.append(
            [
                name,
                f"{verdict}\n{result.test}" if result.estimable else f"Not estimable\n{result.reason}",
                *map(apa.percent, rates),
                apa.statistic(result) or apa.ABSENT,
                apa.p_value(result.p),
            ]
        )
    columns = ["Loss", "Across groups", *counts["group"], "Statistic", "p"]
    note = "Those screened out are not counted as having started."
    return Table("dropout", "Check for unequal dropout", columns, rows, note, text_columns=2)
