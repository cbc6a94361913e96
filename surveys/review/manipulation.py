"""What the review says about what each condition is shown: its blocks, stimuli and cues."""

from collections import defaultdict
from collections.abc import Iterator

from analysis.spec.design import Design
from surveys.cues import cue_kinds
from surveys.cues.wrong import items_beside, wrong_count
from surveys.draft.drafts import items_of, stages_by_key
from surveys.models import Study
from surveys.versions.findings import Finding, warning


def unused_parts(draft: Study, design: Design) -> Iterator[Finding]:
    blocks = {page.block for page in design.pages}
    conditions = {page.condition for page in design.pages}
    for block in draft.blocks.all():
        if block.key not in blocks:
            yield warning(f"Nobody sees block “{block}”: it has no stages or is in no group.", block)
    for condition in draft.conditions.all():
        if condition.key not in conditions:
            yield warning(f"No item is shown in condition “{condition}”.", condition)


def single_stimulus(draft: Study, design: Design) -> Iterator[Finding]:
    """Warn if the conditions get different translations of only one item."""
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


def uneven_wrong_shares(draft: Study, design: Design) -> Iterator[Finding]:
    """Warn where a cue's share of wrong items is no whole number of items. Coming to none is an error."""
    stages = stages_by_key(draft)
    for group in design.groups:
        pages = [design.pages[index] for index in group.page_order]
        one_of_each_stage = {(page.block, page.stage, page.condition): page for page in pages}
        for page in one_of_each_stage.values():
            for cue in page.cues:
                if not cue.wrong_percent:
                    continue
                items = len(items_beside(page, pages))
                wrong = wrong_count(items, cue.wrong_percent)
                if wrong * 100 != items * cue.wrong_percent:
                    message = (
                        f"Cue “{cue.key}” is to be wrong on {cue.wrong_percent}% of items, which comes to "
                        f"{wrong} of each person's {items}."
                    )
                    yield Finding(message, stages[page.block, page.stage], is_error=wrong == 0)


def blank_cues(draft: Study, design: Design) -> Iterator[Finding]:
    stages = stages_by_key(draft)
    blank: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for page in design.pages:
        for cue in page.cues:
            blank[page.block, page.stage, cue.key] += map(cue_kinds()[cue.kind].is_blank, cue.parts)
    for (block, stage, key), showings in blank.items():
        if all(showings):
            message = f"Cue “{key}” has nothing to show on any item: check its options and the translations."
            yield Finding(message, stages[block, stage])
