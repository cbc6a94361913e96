"""Which cues a participant is shown wrongly, and how that is recorded."""

import random
from collections.abc import Iterable, Sequence

from analysis.spec.design import Design, Page, Value


def wrong_cues(design: Design, order: Sequence[int], page: Page, seed: int) -> tuple[str, ...]:
    """Return the keys of the page's cues that this participant is shown wrongly.

    Each cue is wrong on an exact share of the items. All cues and stages share one draw, so they agree.
    """
    if not can_be_wrong(page):
        return ()
    return wrong_among(items_beside(page, (design.pages[index] for index in order)), page, seed)


def can_be_wrong(page: Page) -> bool:
    return any(cue.wrong_percent for cue in page.cues)


def wrong_among(items: list[str], page: Page, seed: int) -> tuple[str, ...]:
    """Return what `wrong_cues` does, given the items beside the page."""
    chance = random.Random(f"{seed} {page.block} {page.condition}")
    place = chance.sample(items, len(items)).index(page.item)
    return tuple(cue.key for cue in page.cues if place < wrong_count(len(items), cue.wrong_percent))


def items_beside(page: Page, seen: Iterable[Page]) -> list[str]:
    """Return the items seen in the page's block and condition."""
    return sorted(
        {other.item for other in seen if (other.block, other.condition) == (page.block, page.condition)}
    )


def wrong_count(items: int, percent: int) -> int:
    return (items * percent + 50) // 100


def cue_records(page: Page, wrong: tuple[str, ...]) -> dict[str, Value]:
    """Return, by column, what each cue showed and whether it was wrong."""
    records: dict[str, Value] = {}
    for cue in page.cues:
        is_wrong = int(cue.key in wrong)
        records[f"{page.item}_{cue.key}"] = cue.records[is_wrong]
        if cue.wrong_percent:
            records[f"{page.item}_{cue.key}_wrong"] = is_wrong
    return records
