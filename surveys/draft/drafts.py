"""Fetching a draft with all of its parts."""

from collections.abc import Iterator

from django.db.models import Prefetch

from surveys.draft.schema import STUDY, Section
from surveys.models import Item, Stage, Study


def whole_draft(study: Study) -> Study:
    """Return a fresh copy with every part fetched, in a number of queries that its size does not change."""
    passages = "blocks__items__passage"
    return Study.objects.prefetch_related(
        *_relations(STUDY, ""), f"{passages}__translations", f"{passages}__collection"
    ).get(pk=study.pk)


def items_of(draft: Study) -> list[Item]:
    return [item for block in draft.blocks.all() for item in block.items.all()]


def _relations(section: Section, prefix: str) -> Iterator[Prefetch]:
    for child in section.children:
        # Joined, since Django prefetches a foreign key with a chain of ORs that SQLite refuses beyond 1,000.
        joined = [field.name for field in child.fields if field.is_relation]
        rows = child.model._default_manager.all()
        yield Prefetch(prefix + child.name, rows.select_related(*joined) if joined else rows)
        yield from _relations(child, f"{prefix}{child.name}__")


def stages_by_key(draft: Study) -> dict[tuple[str, str], Stage]:
    """Return every stage, by its block's key and its own."""
    return {(block.key, stage.key): stage for block in draft.blocks.all() for stage in block.stages.all()}
