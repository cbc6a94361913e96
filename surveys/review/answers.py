"""What the review says about questions: their columns in the export, and their answer keys."""

from collections import Counter
from collections.abc import Iterator

from analysis.spec.design import Design
from surveys.draft.drafts import items_of
from surveys.models import Study
from surveys.versions.findings import Finding

# The export's own columns, and the words that SPSS keeps for itself.
RESERVED_NAMES = {
    *("participant", "group", "status", "version", "origin"),
    *("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"),
}


def unusable_columns(draft: Study, design: Design) -> Iterator[Finding]:
    """Yield an error for each column name that is reserved, or that two different answers would fill."""
    blocks = {block.key: block for block in draft.blocks.all()}
    # Groups may share a column, if it means the same in each.
    meanings: dict[str, tuple[str, ...]] = {}
    for group in design.groups:
        filled = set()
        for page, question in design.questions(group):
            block = blocks[page.block]
            meaning = (page.item, question.key, question.kind)
            for name in {question.name.lower(), *(column.name.lower() for column in question.columns)}:
                if name in RESERVED_NAMES:
                    yield Finding(f"“{name}” is reserved in exports: rename the question.", block)
                elif name in filled or meanings.setdefault(name, meaning) != meaning:
                    yield Finding(
                        f"Two answers would share the export column “{name}”: rename a question or item.",
                        block,
                    )
                filled.add(name)


def repeated_questions(draft: Study, design: Design) -> Iterator[Finding]:
    for block in draft.blocks.all():
        keys = Counter(question.key for stage in block.stages.all() for question in stage.questions.all())
        for key, count in keys.items():
            if count > 1:
                yield Finding(f"Block “{block}” has two questions named “{key}”.", block)


def missing_answer_keys(draft: Study, design: Design) -> Iterator[Finding]:
    """Yield an error for each item without an answer key for a question that has one for other items."""
    items = {(item.block.key, item.key): item for item in items_of(draft)}
    asked = [(page, question) for page in design.pages for question in page.questions if not question.role]
    keyed = {(page.block, question.key) for page, question in asked if question.has_key}
    for page, question in asked:
        if page.item and (page.block, question.key) in keyed and not question.has_key:
            whose = f" in condition “{page.condition}”" if page.condition else ""
            message = f"Question “{question.key}” has no answer key for item “{page.item}”{whose}."
            yield Finding(message, items[page.block, page.item])
