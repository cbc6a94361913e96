"""The section on versions: what was pooled across which change, and what became of earlier answers."""

from collections.abc import Iterator, Sequence

from analysis.data.dataset import Dataset
from analysis.data.pooling import Treatment
from analysis.report.blocks import Notice, ReportPart, ReportSection, ReportTable
from analysis.results.changes import Change
from analysis.wording import counted, excerpts, first_few

HEADING = "Changes between versions"
SEE_SECTION = f"See “{HEADING}”."
LONGEST_EXCERPT = 300
# How much of what old and new begin with is shown.
SHARED_START = 60
TREATMENTS = {
    Treatment.RECODED: "Pooled by option, under the newest codes.",
    Treatment.MIRRORED: "Mirrored, because the ends have changed places.",
    Treatment.FEWER_OPTIONS: "Pooled by option, on a scale with points that these people were not offered.",
    Treatment.REVERSED_OTHERWISE: "Reverse-coded in scale means, or not, as the newest version says.",
    Treatment.OPTION_GONE: "Left out of means and tests, because the option “{}” is gone.",
    Treatment.APART: "Not pooled, because the kind, range or settings differ. Numbers are shown as {}.",
}


def version_notices(data: Dataset, changes: Sequence[Change]) -> Iterator[Notice]:
    def concerned(*treatments: Treatment) -> tuple[str, str]:
        found = {each: count for each, count in data.adjustments.items() if each.treatment in treatments}
        names = list(dict.fromkeys(each.question for each in found))
        return first_few(names), counted(sum(found.values()), "answer")

    names, answers = concerned(Treatment.OPTION_GONE, Treatment.APART)
    if names:
        message = (
            f"Means and tests leave out {answers} that the newest version has no place for: {names}. "
            f"The rest may not be typical. {SEE_SECTION}"
        )
        yield Notice("Answers left out", message, grave=True)
    names, _ = concerned(Treatment.FEWER_OPTIONS)
    if names:
        message = f"Earlier people had fewer options, so their means may differ for that alone: {names}."
        yield Notice("Scale widened", message, grave=True)
    names, _ = concerned(Treatment.RECODED, Treatment.MIRRORED)
    if names:
        message = (
            f"Options moved, so answers to these have the codes of version {max(data.designs)}: {names}."
        )
        yield Notice("Answers recoded", message)
    if seen := sum(change.difference.seen and change.people_after > 0 for change in changes):
        message = f"People are pooled across {counted(seen, 'change')} to what they saw. {SEE_SECTION}"
        yield Notice("Versions differ", message)


def versions_section(data: Dataset, changes: Sequence[Change]) -> ReportSection:
    blocks: list[ReportPart] = []
    seen = [change for change in changes if change.difference.seen]
    unseen = [change for change in changes if not change.difference.seen]
    if seen:
        blocks.append(_changes_table("changes-seen", "Changes to what people saw or went through", seen))
    if unseen:
        blocks.append(_changes_table("changes-other", "Changes to names, order and scoring", unseen))
    if data.adjustments:
        rows = [
            [
                f"{each.question}\n{TREATMENTS[each.treatment].format(each.detail)}",
                str(each.version),
                f"{count:,}",
            ]
            for each, count in sorted(data.adjustments.items(), key=lambda entry: entry[0][:2])
        ]
        columns = ["Question", "Version", "Answers"]
        note = "The excluded are counted too. Whether an answer was right does not depend on any of this."
        blocks.append(ReportTable("pooling", "What became of earlier answers", columns, rows, note))
    return ReportSection("versions", HEADING, blocks)


def _changes_table(name: str, caption: str, changes: Sequence[Change]) -> ReportTable:
    rows = [
        [
            f"{change.difference.what.capitalize()}\n{change.difference.place}",
            *excerpts(change.difference.before, change.difference.after, LONGEST_EXCERPT, SHARED_START),
            f"{change.old_version} to {change.new_version}",
            f"{change.people_before:,}",
            f"{change.people_after:,}",
        ]
        for change in changes
    ]
    columns = ["Change", "Before", "After", "Versions", "n before", "n after"]
    note = "Each n counts everyone assigned to a version on that side of the change."
    return ReportTable(name, caption, columns, rows, note, text_columns=3)
