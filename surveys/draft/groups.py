"""Groups made for the researcher: one per condition, or the rows of a Latin square."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db import transaction

from analysis.errors import InputError
from surveys.draft.drafts import whole_draft
from surveys.draft.rows import next_order
from surveys.models import Block, Condition, Group, Item, Run, Study

ONLY_GROUP = "all"

Square = list[list[int]]


class PlannedRun(NamedTuple):
    block: Block
    condition: Condition | None
    item_set: str = ""


class PlannedGroup(NamedTuple):
    key: str
    runs: list[PlannedRun]
    # The row to edit to change it: the study, for a group that it gets by itself.
    row: Group | Study


def planned_groups(draft: Study) -> Iterator[PlannedGroup]:
    """Yield the groups of a `whole_draft`. One with none of its own gets a group for each condition."""
    blocks = {block.pk: block for block in draft.blocks.all()}
    for group in draft.groups.all():
        runs = [PlannedRun(blocks[run.block_id], run.condition, run.item_set) for run in group.runs.all()]
        yield PlannedGroup(group.key, runs, group)
    if draft.groups.all():
        return
    conditions: list[Condition | None] = [*draft.conditions.all()] or [None]
    for condition in conditions:
        runs = [PlannedRun(block, condition if block.items.all() else None) for block in blocks.values()]
        yield PlannedGroup(condition.key if condition else ONLY_GROUP, runs, draft)


def cyclic_square(size: int) -> Square:
    return [[(row + column) % size for column in range(size)] for row in range(size)]


def williams_square(size: int) -> Square:
    """Return a square in which each symbol follows each other equally often. Odd sizes double the rows."""
    first = [(column + 1) // 2 if column % 2 else (size - column // 2) % size for column in range(size)]
    rows = [[(symbol + row) % size for symbol in first] for row in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows


SQUARES = {"cyclic": cyclic_square, "williams": williams_square}


@transaction.atomic
def make_latin_groups(block: Block, conditions: Sequence[Condition], kind: str) -> list[Group]:
    """Replace the study's groups. Each meets the block's item sets in turn, under its row's conditions."""
    if len(conditions) < 2:
        raise InputError("A Latin square needs at least two conditions.")
    item_sets, study = _item_sets(block, len(conditions)), block.study
    blocks = list(study.blocks.all())
    groups = {}
    for number, row in enumerate(SQUARES[kind](len(conditions)), 1):
        runs = []
        for each in blocks:
            if each != block:
                runs.append(Run(block=each))
                continue
            for symbol, item_set in zip(row, item_sets, strict=True):
                runs.append(Run(block=block, condition=conditions[symbol], item_set=item_set))
        groups[f"g{number}"] = runs
    return _replace_groups(study, groups)


def _item_sets(block: Block, size: int) -> list[str]:
    """Return the items' sets if they fit the square, or else deal the items into new sets."""
    items = list(block.items.all())
    if len(items) < size:
        raise InputError(f"{size} conditions need at least {size} items, and “{block}” has {len(items)}.")
    names = list(dict.fromkeys(item.item_set for item in items))
    if len(names) == size and "" not in names:
        return names
    for index, item in enumerate(items):
        item.item_set = f"set{index * size // len(items) + 1}"
    Item.objects.bulk_update(items, ["item_set"], batch_size=500)
    return [f"set{number}" for number in range(1, size + 1)]


@transaction.atomic
def write_out_groups(study: Study) -> list[Group]:
    """Turn the groups that a study gets by itself into rows that can be edited."""
    if study.groups.exists():
        return list(study.groups.all())
    runs_by_group = {
        group.key: [Run(**run._asdict()) for run in group.runs]
        for group in planned_groups(whole_draft(study))
    }
    return _replace_groups(study, runs_by_group)


def _replace_groups(study: Study, runs_by_group: dict[str, list[Run]]) -> list[Group]:
    study.groups.all().delete()
    groups = [Group(study=study, key=key, order=order) for order, key in enumerate(runs_by_group)]
    for group in Group.objects.bulk_create(groups):
        set_runs(group, runs_by_group[group.key])
    return groups


def set_runs(group: Group, runs: Sequence[Run]) -> None:
    group.runs.all().delete()
    for order, run in enumerate(runs):
        run.group, run.order = group, order
    Run.objects.bulk_create(runs)


def add_to_every_group(block: Block) -> None:
    """Run a new block last in each written-out group, where nobody would otherwise see it."""
    for group in block.study.groups.all():
        Run.objects.create(group=group, block=block, order=next_order(group.runs))
