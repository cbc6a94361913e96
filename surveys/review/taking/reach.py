"""What the walks were shown, against what the draft holds: its items, variants, conditions and cues."""

from collections import defaultdict
from collections.abc import Iterator

from analysis.spec.design import Design, Page
from analysis.wording import listed
from surveys.cues import cue_kinds
from surveys.draft.groups import planned_groups
from surveys.models import Block, Item
from surveys.review.rows import Rows
from surveys.review.taking.walks import Route
from surveys.versions.findings import Finding, warning


def pages_reached(design: Design, routes: list[Route]) -> list[Page]:
    indexes: set[int] = set()
    for route in routes:
        positions = {position for walk in route.walks for position in walk.shown}
        for group in route.groups:
            indexes.update(map(group.page_order.__getitem__, positions))
    return [design.pages[index] for index in sorted(indexes)]


def unseen_parts(rows: Rows, reached: list[Page]) -> Iterator[Finding]:
    """Yield a finding for each block, condition, item and variant that reaches nobody."""
    by_item: dict[tuple[str, str], list[Page]] = defaultdict(list)
    for page in reached:
        by_item[page.block, page.item].append(page)
    blocks = {block for block, _ in by_item}
    conditions = {page.condition for page in reached}
    # A passage may be read in one block and asked about in another.
    by_passage: dict[int, list[Page]] = defaultdict(list)
    for place, item in rows.items.items():
        by_passage[item.passage_id] += by_item[place]
    translated = {passage: _translations_shown(pages) for passage, pages in by_passage.items()}
    shown = {passage for passage, pages in by_passage.items() if any(map(_shows_a_text, pages))}

    for block in rows.draft.blocks.all():
        items = list(block.items.all())
        if block.key not in blocks:
            message = f"Nobody sees block “{block}”: it has no stages, is in no group or is always skipped."
            yield Finding(message, block, is_error=bool(items))
            continue
        sets_run = _sets_run(rows, block)
        for item in items:
            if not by_item[block.key, item.key]:
                yield _unreached(item, sets_run)
            elif item.passage_id not in shown:
                yield from _without_text(block, item, by_passage[item.passage_id])
            elif item.variants.all():
                met_in = {page.condition for page in by_item[block.key, item.key]}
                yield from _unseen_variants(block, item, met_in, translated[item.passage_id], conditions)
    varied = {variant.condition_id for item in rows.items.values() for variant in item.variants.all()}
    for condition in rows.draft.conditions.all():
        if condition.key in conditions:
            continue
        if condition.pk in varied:
            yield Finding(f"No group has condition “{condition}”, so its variants reach nobody.", condition)
        else:
            yield warning(f"No item is shown in condition “{condition}”.", condition)


def _translations_shown(pages: list[Page]) -> set[tuple[str, str]]:
    """Return the condition and system of each translation that is shown, or that a cue or task is made of."""
    return {
        (page.condition, page.stimulus.system)
        for page in pages
        if page.stimulus and (page.cues or page.task or "translation" in [text.role for text in page.texts])
    }


def _shows_a_text(page: Page) -> bool:
    if page.texts or page.task or any(cue_kinds()[cue.kind].marks for cue in page.cues):
        return True
    return any(option.system for question in page.questions for option in question.options)


def _sets_run(rows: Rows, block: Block) -> set[str]:
    """Return the block's item sets that some group gets, with "" where one gets all its items."""
    return {run.item_set for group in planned_groups(rows.draft) for run in group.runs if run.block == block}


def _unreached(item: Item, sets_run: set[str]) -> Finding:
    if sets_run & {"", item.item_set}:
        cause = "its pages are always skipped"
    elif item.item_set:
        cause = f"no group gets its set, “{item.item_set}”"
    else:
        cause = "it is in no set, and the groups get their items by set"
    return Finding(f"Item “{item}” reaches nobody: {cause}.", item, item=item.key)


def _without_text(block: Block, item: Item, pages: list[Page]) -> Iterator[Finding]:
    """Yield an error if a translation was picked in vain. An item may just name a trial or a cue."""
    has_translation = bool(item.translation_id or item.variants.all())
    is_in_vain = has_translation and not any(page.cues for page in pages)
    # An item's own question may be all that it has to say.
    if item.variants.all() or not any(wording.text for wording in item.wordings.all()):
        message = f"No stage of block “{block}” shows any text of item “{item}”."
        yield Finding(message, block.stages.all()[0], is_in_vain, item.key)


def _unseen_variants(
    block: Block, item: Item, met_in: set[str], translated: set[tuple[str, str]], conditions: set[str]
) -> Iterator[Finding]:
    # A condition that no group has is a finding of its own.
    variants = {variant.condition.key: variant.translation.system for variant in item.variants.all()}
    unseen = [
        key for key, system in variants.items() if key in conditions and (key, system) not in translated
    ]
    if met_in.intersection(unseen):
        message = f"The variants of item “{item}” reach nobody: no stage of “{block}” shows its translation."
        yield Finding(message, block.stages.all()[0], item=item.key)
    elif unseen:
        names = listed([f"“{key}”" for key in unseen], "or")
        message = f"A variant of item “{item}” reaches nobody: no group gets the item in condition {names}."
        yield Finding(message, item, item=item.key)


def blank_cues(rows: Rows, design: Design, reached: list[Page]) -> Iterator[Finding]:
    """Yield an error for each cue that shows nothing on any page that it is on."""
    telling = {
        (page.block, page.stage, page.condition, cue.key)
        for page in reached
        for cue in page.cues
        if not all(map(cue_kinds()[cue.kind].is_blank, cue.parts))
    }
    one_of_each = {(page.block, page.stage, page.condition): page for page in design.pages}
    # A cue for all conditions may rightly mark nothing in one of them, whose translations have no errors.
    tells = defaultdict(list)
    for use, page in one_of_each.items():
        for row in rows.cues(page):
            tells[row].append((*use, row.key) in telling)
    for row, answers in tells.items():
        if not any(answers):
            whose = f" of condition “{row.condition}”" if row.condition else ""
            advice = "check its options and the translations"
            yield Finding(f"Cue “{row}”{whose} has nothing to show on any item: {advice}.", row)


def alike_conditions(rows: Rows, reached: list[Page]) -> Iterator[Finding]:
    """Warn of conditions in which participants see the same pages."""
    pages: dict[str, dict[tuple[str, str, str], Page]] = defaultdict(dict)
    for page in reached:
        pages[page.condition][page.block, page.stage, page.item] = page
    # By the first condition of each look.
    alike: dict[str, list[str]] = {}
    for key in filter(pages.__contains__, rows.conditions):
        first = next((other for other in alike if _look_alike(pages[key], pages[other])), key)
        alike.setdefault(first, []).append(key)
    for keys in alike.values():
        if len(keys) > 1:
            message = (
                f"Conditions {listed([f'“{key}”' for key in keys])} look the same to participants. "
                "Give them different translations, cues, tasks or wordings."
            )
            yield warning(message, rows.conditions[keys[-1]])


def _look_alike(one: dict[tuple[str, str, str], Page], other: dict[tuple[str, str, str], Page]) -> bool:
    return len(one) == len(other) and all(at in other and _page_looks_like(one[at], other[at]) for at in one)


def _page_looks_like(page: Page, other: Page) -> bool:
    if page.texts != other.texts:
        return False
    is_same = (page.questions, page.cues, page.task) == (other.questions, other.cues, other.task)
    return is_same or _visible(page) == _visible(other)


def _visible(page: Page) -> list[object]:
    """Return what a page shows beside its texts, without the names and keys that nobody sees."""
    questions = [
        (question.text, [option.label for option in question.options], question.bonus_per_point)
        for question in page.questions
        if not question.source
    ]
    cues = [(cue.kind, cue.parts, cue.wrong_percent) for cue in page.cues]
    return [questions, cues, page.task and (page.task.kind, page.task.data)]
