"""Fetching a draft with all of its parts."""

from collections.abc import Iterator, Sequence

from django.db.models import ForeignKey, Model, Prefetch

from surveys.draft.schema import STUDY, Section
from surveys.models import Item, Stage, Study, Variant, Wording

# The foreign keys that `_link_items` fills.
LINKED: dict[type[Model], tuple[str, ...]] = {
    Item: ("translation",),
    Variant: ("condition", "translation"),
    Wording: ("condition", "question"),
}


def whole_draft(study: Study) -> Study:
    """Return a fresh copy with every part fetched, in a number of queries that its size does not change."""
    passages = "blocks__items__passage"
    draft = Study.objects.prefetch_related(
        *_relations(STUDY, ""), f"{passages}__translations", f"{passages}__collection"
    ).get(pk=study.pk)
    _link_items(draft)
    return draft


def _link_items(draft: Study) -> None:
    """Point what belongs to items at the rows already fetched. A join would read each row many times."""
    items = items_of(draft)
    stages = stages_by_key(draft).values()
    fetched: dict[str, dict[int, Model]] = {
        "condition": {row.pk: row for row in draft.conditions.all()},
        "question": {row.pk: row for stage in stages for row in stage.questions.all()},
        "translation": {row.pk: row for item in items for row in item.passage.translations.all()},
    }
    rows: dict[type[Model], Sequence[Model]] = {
        Item: items,
        Variant: [row for item in items for row in item.variants.all()],
        Wording: [row for item in items for row in item.wordings.all()],
    }
    for model, names in LINKED.items():
        for name in names:
            field, targets = model._meta.get_field(name), fetched[name]
            assert isinstance(field, ForeignKey)
            for row in rows[model]:
                if target := targets.get(getattr(row, field.attname)):
                    field.set_cached_value(row, target)


def items_of(draft: Study) -> list[Item]:
    return [item for block in draft.blocks.all() for item in block.items.all()]


def _relations(section: Section, prefix: str) -> Iterator[Prefetch]:
    for child in section.children:
        # Joined, since Django prefetches a foreign key with a chain of ORs that SQLite refuses beyond 1,000.
        joined = [field.name for field in child.fields if field.is_relation]
        joined = [name for name in joined if name not in LINKED.get(child.model, ())]
        rows = child.model._default_manager.select_related(*joined) if joined else None
        yield Prefetch(prefix + child.name, rows)
        yield from _relations(child, f"{prefix}{child.name}__")


def stages_by_key(draft: Study) -> dict[tuple[str, str], Stage]:
    """Return every stage, by its block's key and its own."""
    return {(block.key, stage.key): stage for block in draft.blocks.all() for stage in block.stages.all()}
