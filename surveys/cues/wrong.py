"""Which cues a participant is shown wrongly, and how that is recorded."""

import random
from collections.abc import Iterable

from analysis.spec.design import Design, Page, Value


def wrong_cues(design: Design, order: list[int], page: Page, seed: int) -> tuple[str, ...]:
    """An exact share of the items. Every cue and stage takes them from one draw, so they agree."""
    if not any(cue.wrong_percent for cue in page.cues):
        return ()
    items = items_beside(page, (design.pages[index] for index in order))
    place = random.Random(f"{seed} {page.block} {page.condition}").sample(items, len(items)).index(page.item)
    return tuple(cue.key for cue in page.cues if place < wrong_count(len(items), cue.wrong_percent))


def items_beside(page: Page, seen: Iterable[Page]) -> list[str]:
    return sorted(
        {other.item for other in seen if (other.block, other.condition) == (page.block, page.condition)}
    )


def wrong_count(items: int, percent: int) -> int:
    return (items * percent + 50) // 100


def cue_records(page: Page, wrong: tuple[str, ...]) -> dict[str, Value]:
    records: dict[str, Value] = {}
    for cue in page.cues:
        records[f"{page.item}_{cue.key}"] = cue.records[cue.key in wrong]
        if cue.wrong_percent:
            records[f"{page.item}_{cue.key}_wrong"] = int(cue.key in wrong)
    return records
