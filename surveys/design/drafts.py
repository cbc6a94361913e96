from collections.abc import Iterator

from surveys.models import Item, Study
from surveys.studyfile.schema import STUDY, Section


def whole_draft(study: Study) -> Study:
    """A fresh copy with every part fetched, in a number of queries that does not grow with its size."""
    passages = "blocks__items__passage"
    return Study.objects.prefetch_related(
        *_relations(STUDY, ""), f"{passages}__translations", f"{passages}__collection"
    ).get(pk=study.pk)


def items_of(draft: Study) -> list[Item]:
    return [item for block in draft.blocks.all() for item in block.items.all()]


def _relations(section: Section, prefix: str) -> Iterator[str]:
    for child in section.children:
        path = prefix + child.name
        yield path
        yield from (f"{path}__{field.name}" for field in child.fields if field.is_relation)
        yield from _relations(child, f"{path}__")
