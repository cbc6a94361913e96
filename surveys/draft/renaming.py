"""The plan, and the conditions on questions, name parts of the draft by key. They follow a renaming."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db.models import Model

from surveys.draft.outputs import OutputKey, follow_in_options, renamed_outputs
from surveys.draft.rows import rows_of
from surveys.models import (
    Comparison,
    Condition,
    Cue,
    Curve,
    ExclusionRule,
    Expectation,
    Group,
    Item,
    LabelRule,
    Participant,
    Question,
    Score,
    Study,
    Task,
)

NAMING_FIELDS: dict[str, dict[type[Model], tuple[str, ...]]] = {
    "answers": {
        Score: ("question", "questions", "add", "subtract", "found", "expected"),
        ExclusionRule: ("questions",),
        Comparison: ("score", "scores", "baseline"),
        Curve: ("before", "after", "against"),
        Question: ("shown_if_question",),
        Expectation: ("score",),
        LabelRule: ("question", "above"),
    },
    "items": {Score: ("item", "items"), ExclusionRule: ("items",)},
    "conditions": {
        Score: ("conditions",),
        ExclusionRule: ("waived_conditions",),
        Comparison: ("conditions",),
        Expectation: ("condition",),
    },
    "groups": {ExclusionRule: ("waived_groups",), Comparison: ("groups",), Expectation: ("group",)},
}


class Mention(NamedTuple):
    row: Any
    field: str
    # What each name there that means the renamed row becomes.
    new_names: dict[str, str]
    # Those of them that also mean another row, such as a question of the same name in another block.
    shared: set[str]

    def __str__(self) -> str:
        return f"{self.row._meta.verbose_name} “{self.row}”"


def _answer_name(item: str, question: str) -> str:
    return f"{item}_{question}" if item else question


def _askings(items: list[tuple[int, int, str]], block: int) -> list[tuple[int | None, str]]:
    return [(None, ""), *((pk, key) for pk, within, key in items if within == block)]


def _names(
    study: Study, row: Any, old: str, new: str, outputs: set[OutputKey]
) -> dict[str, tuple[dict[str, str], set[str]]]:
    """By what they name: the row's names with their successors, and the names of everything else."""
    if isinstance(row, Condition | Group):
        kinds = (
            ["groups"]
            if isinstance(row, Group)
            else ["conditions"] + ["groups"] * (not study.groups.exists())
        )
        return {kind: ({old: new}, set()) for kind in kinds}
    if isinstance(row, Score):
        return {"answers": ({old: new}, set())}
    if not isinstance(row, Item | Question | Cue | Task):
        return {}
    items = list(rows_of(study, Item).values_list("pk", "block", "key"))
    questions = rows_of(study, Question).values_list("pk", "stage__block", "key")
    own = renamed_outputs(row, old, new, outputs)
    keys = [(block, key) for pk, block, key in questions if not (isinstance(row, Question) and pk == row.pk)]
    keys += [(block, key) for use, block, key in outputs if use != row]
    answers, others = {}, set(study.scores.values_list("key", flat=True))
    for block, key in keys:
        for item, item_key in _askings(items, block):
            if isinstance(row, Item) and item == row.pk:
                answers[_answer_name(old, key)] = _answer_name(new, key)
            else:
                others.add(_answer_name(item_key, key))
    for before, after in own.items():
        for _, item_key in _askings(items, row.stage.block_id):
            answers[_answer_name(item_key, before)] = _answer_name(item_key, after)
    names = {"answers": (answers, others)}
    if isinstance(row, Item):
        names["items"] = ({old: new}, {key for pk, _, key in items if pk != row.pk})
    return names


def _successor(name: str, successors: dict[str, str], others: set[str]) -> str | None:
    if name in successors or name in others:
        return successors.get(name)
    # A multiple choice or a ranking has a column for each option.
    stem, _, code = name.rpartition("_")
    is_column = stem in successors and stem not in others and code.removeprefix("m").isdecimal()
    return f"{successors[stem]}_{code}" if is_column else None


def mentions(study: Study, row: Any, old: str, new: str, outputs: set[OutputKey]) -> Iterator[Mention]:
    for kind, (successors, others) in _names(study, row, old, new, outputs).items():
        for model, fields in NAMING_FIELDS[kind].items():
            for holder in rows_of(study, model):
                for field in fields:
                    value = getattr(holder, field)
                    names = value if isinstance(value, list) else [value]
                    if isinstance(row, Score) and isinstance(holder, Question):
                        continue
                    found = {name: to for name in names if (to := _successor(name, successors, others))}
                    if found:
                        yield Mention(holder, field, found, others & found.keys())


def follow_renaming(study: Study, row: Any, old: str, outputs: set[OutputKey]) -> list[str]:
    """Call it once the row has its new key. Returns what could not follow, for the researcher to look at."""
    undecided, new = [], row.prefix if isinstance(row, Task) else row.key
    follow_in_options(row, old, new, outputs)
    for mention in mentions(study, row, old, new, outputs):
        value, new_names = getattr(mention.row, mention.field), mention.new_names
        if isinstance(value, list):
            both = ([name] * (name in mention.shared) + [new_names.get(name, name)] for name in value)
            value = list(dict.fromkeys(name for names in both for name in names))
        elif mention.shared:
            undecided.append(str(mention))
        else:
            value = new_names[value]
        setattr(mention.row, mention.field, value)
        mention.row.save(update_fields=[mention.field])
    return undecided


def has_answers_under(study: Study, row: Any, key: str) -> bool:
    """Whether real answers are stored under this key, and would stay there after a renaming."""
    real = study.participants.filter(origin__in=Participant.REAL_ORIGINS)
    if not isinstance(row, Item | Question | Cue | Condition | Group) or not real.exists():
        return False
    design = study.current_version.design  # type: ignore[union-attr]
    published = {
        Item: {page.item for page in design.pages},
        Question: {question.key for page in design.pages for question in page.questions},
        Cue: {cue.key for page in design.pages for cue in page.cues},
        Condition: {page.condition for page in design.pages},
        Group: {group.key for group in design.groups},
    }
    return key in published[type(row)]
