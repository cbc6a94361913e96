"""What to fix, and what to think about, before publishing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from analysis.spec.checks import check_plan
from analysis.spec.design import Design
from analysis.spec.layout import layouts
from surveys.cues import cue_kinds
from surveys.cues.wrong import items_beside, wrong_count
from surveys.draft.drafts import items_of, stages_by_key, whole_draft
from surveys.models import Study
from surveys.review.inherited import inherited_debrief
from surveys.review.labels import label_findings
from surveys.review.republishing import changed_columns, changed_groups
from surveys.review.visible import visible_wording
from surveys.versions.completing import server_findings
from surveys.versions.findings import Finding, warning
from surveys.versions.freezing import freeze
from surveys.versions.plans import working_plan

# The export's own columns, and the words that SPSS keeps for itself.
RESERVED_NAMES = {
    *("participant", "group", "status", "version", "origin"),
    *("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"),
}


class Review(NamedTuple):
    draft: Study
    design: Design
    findings: list[Finding]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_error]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_error]


def review(study: Study) -> Review:
    draft = whole_draft(study)
    design, findings = freeze(draft)
    for check in CHECKS:
        findings.extend(check(draft, design))
    return Review(draft, design, list(dict.fromkeys(findings)))


def _consent(draft: Study, design: Design) -> Iterator[Finding]:
    if not draft.consent:
        yield warning("There is no consent text, so people are not told what they agree to.", draft)


def _column_names(draft: Study, design: Design) -> Iterator[Finding]:
    blocks = {block.key: block for block in draft.blocks.all()}
    meanings: dict[str, tuple[str, ...]] = {}
    for group in design.groups:
        filled = set()
        for page, question in design.questions(group):
            meaning = (page.item, question.key, question.kind)
            for name in {question.name.lower(), *(column.name.lower() for column in question.columns)}:
                if name in RESERVED_NAMES:
                    yield Finding(
                        f"“{name}” is reserved in exports: rename the question.", blocks[page.block]
                    )
                elif name in filled or meanings.setdefault(name, meaning) != meaning:
                    message = (
                        f"Two answers would share the export column “{name}”: rename a question or item."
                    )
                    yield Finding(message, blocks[page.block])
                filled.add(name)
    for block in blocks.values():
        keys = Counter(question.key for stage in block.stages.all() for question in stage.questions.all())
        for key in (key for key, count in keys.items() if count > 1):
            yield Finding(f"Block “{block}” has two questions named “{key}”.", block)


def _missing_keys(draft: Study, design: Design) -> Iterator[Finding]:
    """A question with a key for some items needs one for all of them."""
    items = {(item.block.key, item.key): item for item in items_of(draft)}
    asked = [(page, question) for page in design.pages for question in page.questions if not question.role]
    keyed = {(page.block, question.key) for page, question in asked if question.has_key}
    for page, question in asked:
        if page.item and (page.block, question.key) in keyed and not question.has_key:
            whose = f" in condition “{page.condition}”" if page.condition else ""
            message = f"Question “{question.key}” has no answer key for item “{page.item}”{whose}."
            yield Finding(message, items[page.block, page.item])


def _unused_parts(draft: Study, design: Design) -> Iterator[Finding]:
    blocks = {page.block for page in design.pages}
    conditions = {page.condition for page in design.pages}
    for block in draft.blocks.all():
        if block.key not in blocks:
            yield warning(f"Nobody sees block “{block}”: it has no stages or is in no group.", block)
    for condition in draft.conditions.all():
        if condition.key not in conditions:
            yield warning(f"No item is shown in condition “{condition}”.", condition)


def _stimuli_per_condition(draft: Study, design: Design) -> Iterator[Finding]:
    shown = defaultdict(set)
    for page in design.pages:
        if page.stimulus:
            shown[page.block, page.item].add(page.stimulus.system)
    varied = [item for item in items_of(draft) if len(shown[item.block.key, item.key]) > 1]
    if len(varied) == 1:
        yield warning(
            f"Only item “{varied[0]}” differs between conditions. With one stimulus per condition, "
            "a result may be about that text and not about its kind.",
            varied[0],
        )


def _wrong_shares(draft: Study, design: Design) -> Iterator[Finding]:
    stages = stages_by_key(draft)
    for group in design.groups:
        pages = [design.pages[index] for index in group.page_order]
        for page in {(page.block, page.stage, page.condition): page for page in pages}.values():
            for cue in (cue for cue in page.cues if cue.wrong_percent):
                items = len(items_beside(page, pages))
                if (wrong := wrong_count(items, cue.wrong_percent)) * 100 != items * cue.wrong_percent:
                    message = (
                        f"Cue “{cue.key}” is to be wrong on {cue.wrong_percent}% of items, which comes to "
                        f"{wrong} of each person's {items}."
                    )
                    yield (
                        Finding(message, stages[page.block, page.stage])
                        if not wrong
                        else warning(message, stages[page.block, page.stage])
                    )


def _blank_cues(draft: Study, design: Design) -> Iterator[Finding]:
    stages = stages_by_key(draft)
    blank: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for page in design.pages:
        for cue in page.cues:
            blank[page.block, page.stage, cue.key] += map(cue_kinds()[cue.kind].is_blank, cue.parts)
    for block, stage, key in (place for place, each in blank.items() if all(each)):
        message = f"Cue “{key}” has nothing to show on any item: check its options and the translations."
        yield Finding(message, stages[block, stage])


def _plan(draft: Study, design: Design) -> Iterator[Finding]:
    plan = working_plan(draft)
    for remark in check_plan(plan, layouts({0: design}, plan)):
        yield Finding(remark.message, getattr(draft, remark.section).get(key=remark.key), remark.is_error)


CHECKS: list[Callable[[Study, Design], Iterable[Finding]]] = [
    _consent,
    inherited_debrief,
    _column_names,
    _missing_keys,
    _unused_parts,
    _stimuli_per_condition,
    _wrong_shares,
    _blank_cues,
    visible_wording,
    changed_columns,
    changed_groups,
    _plan,
    label_findings,
    server_findings,
]
