"""The comparisons: their sections of the report, and the rows of tests.csv."""

from collections.abc import Iterator, Sequence
from math import nan
from typing import Any

import pandas as pd

from analysis.data.context import Context
from analysis.report import apa
from analysis.report.blocks import Block, Figure, Section, Table, Text, plot
from analysis.results.comparisons import count_table
from analysis.results.departures import is_as_frozen
from analysis.results.findings import Finding
from analysis.results.samples import MAIN, Sample
from analysis.spec.choosing import COUNT_TESTS
from analysis.spec.plan import CORRECTIONS, ROLES
from analysis.statistics import Summary
from analysis.wording import counted, listed

MOST_EFFECTS_IN_A_FIGURE = 40
# Beyond this, what repeats the main table starts folded.
MOST_UNFOLDED = 8
INTRODUCTIONS = {"as_published": "These repeat a published analysis as it was done, for comparison."}
COLUMNS = ["Comparison", "M (SD)", "Statistic", "p", "Adjusted p", "Difference", "Effect size"]
NOTE = "Differences are the first minus the second.{} Brackets hold 95% confidence intervals, unless marked."


def caveats(finding: Finding, sample: Sample, context: Context) -> list[str]:
    result, missing, frozen = finding.result, sample.missing(finding), context.frozen_plan
    found = [
        result.reason and f"not estimable: {result.reason}",
        finding.prepared.ignores_pairing(finding.sides) and "treats repeated measures as independent",
        missing and f"{counted(missing, 'participant')} left out for a missing value",
        frozen
        and not is_as_frozen(finding.comparison, frozen, context.plan)
        and "departs from the frozen plan",
        result.note,
    ]
    return [text for text in found if isinstance(text, str) and text]


def descriptives(finding: Finding, sample: Sample, context: Context) -> list[str]:
    titles = apa.side_titles(finding, context.plan)
    if finding.prepared.setup.test in COUNT_TESTS and finding.result.estimable:
        used = sample.members & finding.prepared.used(finding.sides)
        codes, table = count_table([finding.prepared.values[side][used] for side in finding.sides])
        shares = (
            ", ".join(f"{n:,} × code {code:g}" for code, n in zip(codes, r, strict=True)) for r in table
        )
        return [f"{title}: {text}" for title, text in zip(titles, shares, strict=True)]
    summaries = zip(titles, finding.result.groups, strict=False)
    return [f"{title}: {apa.mean_and_sd(summary)}, n = {summary.n:,}" for title, summary in summaries]


def _title(finding: Finding, sample: Sample) -> str:
    several = sum(other.prepared is finding.prepared for other in sample.findings) > 1
    return finding.comparison.title + (f": {finding.contrast}" if several and len(finding.sides) == 2 else "")


def _full_title(finding: Finding, sample: Sample) -> str:
    return _title(finding, sample) + " (as published)" * (finding.comparison.role == "as_published")


def _row(finding: Finding, sample: Sample, context: Context) -> list[str]:
    result = finding.result
    return [
        "\n".join(
            [_full_title(finding, sample), "; ".join([result.test, *caveats(finding, sample, context)])]
        ),
        "\n".join(descriptives(finding, sample, context)),
        apa.statistic(result) or apa.ABSENT,
        apa.p_value(result.p),
        apa.ABSENT if finding.comparison.correction == "none" else apa.p_value(finding.p_adjusted),
        apa.estimate_cell(result.difference),
        apa.estimate_cell(result.effect),
    ]


def _table(name: str, caption: str, findings: Sequence[Finding], sample: Sample, context: Context) -> Table:
    families = dict.fromkeys(
        f"{CORRECTIONS[f.comparison.correction]} over {counted(f.family_size, 'test')} in “{f.family}”"
        for f in findings
        if f.comparison.correction != "none"
    )
    differences = dict.fromkeys(
        f" {f.result.test}: the {f.result.difference.name[0].lower()}{f.result.difference.name[1:]}."
        for f in findings
        if f.result.difference and f.result.difference.name != "Mean difference"
    )
    note = NOTE.format("".join(differences)) + (f" Adjustment: {'; '.join(families)}." if families else "")
    rows = [_row(finding, sample, context) for finding in findings]
    return Table(f"tests-{name.replace(' ', '-').replace('_', '-')}", caption, COLUMNS, rows, note, 2)


def comparisons_section(main: Sample, context: Context) -> Section:
    blocks: list[Block] = []
    for role, name in ROLES.items():
        if findings := [finding for finding in main.findings if finding.comparison.role == role]:
            blocks.append(Text([INTRODUCTIONS[role]] if role in INTRODUCTIONS else [], name))
            blocks.append(_table(role, f"{name}, with the planned exclusions", findings, main, context))
            sentences = [apa.sentence(finding, context.plan) for finding in findings]
            many = len(sentences) > MOST_UNFOLDED
            blocks.append(Text(sentences, "The same as sentences" * many, bullets=True, folded=many))
    return Section("comparisons", "Comparisons", blocks or [Text(["The plan has no comparisons."])])


def robustness_section(samples: Sequence[Sample], context: Context) -> Section:
    main, *others = samples
    blocks: list[Block] = []
    for sample in others if main.own_findings else ():
        heading = f"{sample.description} (N = {sample.size:,})"
        blocks.append(Text([_verdict(main, sample)], heading))
        if sample.findings is not main.findings:
            blocks.append(table := _table(sample.name, heading, sample.reported, sample, context))
            table.folded = len(table.rows) > MOST_UNFOLDED
    return Section("robustness", "With and without exclusions", [*_effects_figure(samples), *blocks])


def _verdict(main: Sample, other: Sample) -> str:
    if other.findings is main.findings:
        return "These are the same people as in the main sample, so every result is the same."
    changes = [
        f"“{_full_title(new, other)}” {'becomes' if apa.is_significant(new) else 'is no longer'} significant"
        for old, new in zip(main.own_findings, other.own_findings, strict=True)
        if apa.is_significant(old) != apa.is_significant(new)
    ]
    return f"After adjustment, {listed(changes) or 'no result changes in significance'}."


def _effects_figure(samples: Sequence[Sample]) -> Iterator[Figure]:
    distinct = [samples[0], *(each for each in samples if each.findings is not samples[0].findings)]
    rows = []
    for index, finding in enumerate(samples[0].own_findings):
        effect = finding.result.effect
        if effect and effect.symbol in ("d", "dz"):
            effects = [sample.own_findings[index].result.effect for sample in distinct]
            estimates = [(e.value, e.low, e.high) if e else (nan, nan, nan) for e in effects]
            rows.append((f"{finding.comparison.title}\n{finding.contrast} ({effect.symbol})", estimates))
    if 0 < len(rows) <= MOST_EFFECTS_IN_A_FIGURE:
        series = [f"{sample.name.capitalize()} (N = {sample.size:,})" for sample in distinct]
        draw = plot("intervals", rows, series, "Standardized difference, first minus second", 0)
        yield Figure("effects", "Effect sizes in each sample", draw, "Lines are confidence intervals.")


TEST_COLUMNS = [
    "comparison", "test", "statistic", "df", "p", "sample", "role", "key", "contrast", "n", "df2",
    "p_adjusted", "correction", "family", "first", "n1", "mean1", "sd1", "second", "n2", "mean2", "sd2",
    "difference", "difference_low", "difference_high", "effect_name", "effect", "effect_low", "effect_high",
    "level", "missing", "note", "descriptives", "sentence",
]  # fmt: skip


def tests_frame(samples: Sequence[Sample], context: Context) -> pd.DataFrame:
    records = [_record(finding, sample, context) for sample in samples for finding in sample.reported]
    return pd.DataFrame(records, columns=TEST_COLUMNS)


def _record(finding: Finding, sample: Sample, context: Context) -> dict[str, Any]:
    comparison, result = finding.comparison, finding.result
    record = {
        "comparison": _full_title(finding, sample) + f" [{sample.name}]" * (sample.name != MAIN),
        **{name: getattr(result, name) for name in ("test", "statistic", "df", "df2", "p", "n")},
        **{name: getattr(finding, name) for name in ("contrast", "p_adjusted", "family")},
        "sample": sample.name,
        "role": ROLES[comparison.role].lower(),
        "key": comparison.key,
        "correction": comparison.correction,
        "missing": sample.missing(finding),
        "note": "; ".join(caveats(finding, sample, context)),
        "descriptives": "; ".join(descriptives(finding, sample, context)),
        "sentence": apa.sentence(finding, context.plan),
    }
    sides: Any = zip(("first", "second"), finding.names, result.groups or [Summary(0)] * 2, strict=False)
    for number, (column, name, summary) in enumerate(sides if len(finding.sides) <= 2 else (), start=1):
        record[column] = name
        if result.groups:
            record |= {f"n{number}": summary.n, f"mean{number}": summary.mean, f"sd{number}": summary.sd}
    for name, estimate in (("difference", result.difference), ("effect", result.effect)):
        if estimate:
            record |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
            record["level"] = estimate.level
    return record | {"effect_name": result.effect.name if result.effect else ""}
