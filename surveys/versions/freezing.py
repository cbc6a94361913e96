"""A draft resolved into the design that participants get, with whatever stands in the way."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import Model

from analysis.errors import InputError
from analysis.spec import design
from stimuli.models import Translation
from stimuli.segments import sentences
from surveys.draft.groups import PlannedGroup, PlannedRun, planned_groups
from surveys.models import Block, Condition, Group, Item, Stage, Study
from surveys.plugins import Material
from surveys.tasks import task_kinds
from surveys.versions.findings import Finding
from surveys.versions.plugged import PagePlugins
from surveys.versions.questions import WordedQuestion

STUDY_FIELDS = (
    "title",
    "language",
    "consent",
    "debrief",
    "ethics_approval",
    "contact",
    "translation_heading",
    "reference_heading",
    "attention_failures_allowed",
    "starting_bonus",
)


def freeze(draft: Study) -> tuple[design.Design, list[Finding]]:
    """Return the design of a `whole_draft`, and its faults. One with errors can still be previewed."""
    planned = list(planned_groups(draft))
    freezer = _Freezer(_repeated_blocks(planned))
    # A group that a condition implies has that condition's identity.
    rows: list[Group | Condition] = [*draft.groups.all()] or [*draft.conditions.all()]
    born_as = {row.key: row.born_as for row in rows}
    groups = [freezer.group(group, born_as.get(group.key, "")) for group in planned]
    settings = {field: getattr(draft, field) for field in STUDY_FIELDS}
    return design.Design(**settings, pages=freezer.pages, groups=groups), list(freezer.findings)


def _repeated_blocks(groups: Iterable[PlannedGroup]) -> set[Block]:
    """Return the blocks without items that some group goes through in more than one condition."""
    repeated = set()
    for group in groups:
        conditions = defaultdict(set)
        for run in group.runs:
            conditions[run.block].add(run.condition)
        repeated |= {block for block, met in conditions.items() if len(met) > 1 and not block.items.all()}
    return repeated


def translation_for(item: Item, condition: Condition | None) -> Translation | None:
    """Return the condition's variant of the item, or else the item's own translation."""
    variants = (variant.translation for variant in item.variants.all() if variant.condition == condition)
    return next(variants, item.translation)


def material_of(item: Item, condition: Condition | None, by_sentence: bool = False) -> Material:
    return Material(item.passage, translation_for(item, condition), by_sentence, item.gold)


class _Freezer:
    """Collects pages and findings while it walks each group's runs. Groups share the pages they both see."""

    def __init__(self, repeated_blocks: set[Block]) -> None:
        self._repeated_blocks = repeated_blocks
        self.pages: list[design.Page] = []
        self.findings: dict[Finding, None] = {}
        self._page_indexes: dict[tuple[Stage, Item | None, Condition | None], int] = {}
        # The questions that the group being frozen has certainly met so far.
        self._earlier: dict[str, design.Question] = {}
        # The passage that each of those was about.
        self._passages: dict[str, int] = {}

    def _error(self, message: str, fix_in: Model) -> None:
        self.findings[Finding(message, fix_in)] = None

    def group(self, planned: PlannedGroup, born_as: str) -> design.Group:
        self._earlier = {}
        group = design.Group(planned.key, [self._run(run, planned.row) for run in planned.runs], born_as)
        if not group.page_order:
            self._error(f"Group “{planned.key}” has no pages.", planned.row)
        return group

    def _run(self, run: PlannedRun, group_row: Model) -> design.Run:
        block = run.block
        items: list[Item | None] = [item for item in block.items.all() if run.item_set in ("", item.item_set)]
        if run.item_set and not items:
            self._error(f"Block “{block}” has no items in set “{run.item_set}”.", group_row)
        trials = []
        # In a shuffled block no item is sure to come before another, so its questions count only afterwards.
        set_aside: dict[str, design.Question] = {}
        for item in items or [None]:
            known_before = len(self._earlier)
            trials.append([self._visit(stage, item, run.condition) for stage in block.stages.all()])
            while block.shuffle_items and len(self._earlier) > known_before:
                name, question = self._earlier.popitem()
                set_aside[name] = question
        self._earlier.update(set_aside)
        return design.Run(trials, block.shuffle_items and len(items) > 1)

    def _visit(self, stage: Stage, item: Item | None, condition: Condition | None) -> int:
        """Return the index of the group's next page, and check it against what the group has met so far."""
        worded = self._worded(stage, item, condition)
        for question in worded:
            for fault in question.faults(self._earlier):
                where = f" in item “{item}”" if item else ""
                fix_in = item if item and not question.row.shown_if_question else stage
                self._error(f"Question “{question.row}”{where} {fault}.", fix_in)
        if (stage, item, condition) not in self._page_indexes:
            self._page_indexes[stage, item, condition] = len(self.pages)
            self.pages.append(self._new_page(stage, item, condition, worded))
        index = self._page_indexes[stage, item, condition]
        questions = {question.name: question for question in self.pages[index].questions}
        if item:
            for fault in self._recall_faults(self.pages[index], item):
                self._error(f"The task of stage “{stage}” needs {fault}.", stage)
            self._passages |= dict.fromkeys(questions, item.passage_id)
        self._earlier.update(questions)
        return index

    def _worded(self, stage: Stage, item: Item | None, condition: Condition | None) -> list[WordedQuestion]:
        """Return the stage's questions, and note an error for each whose kind is missing or incomplete."""
        worded = []
        is_repeated = stage.block in self._repeated_blocks
        for question in stage.questions.all():
            try:
                worded.append(WordedQuestion(question, item, condition, is_repeated))
            except InputError as error:
                self._error(f"Question “{question}” cannot be asked. {error}", stage)
        return worded

    def _new_page(
        self, stage: Stage, item: Item | None, condition: Condition | None, worded: list[WordedQuestion]
    ) -> design.Page:
        material = material_of(item, condition, stage.by_sentence) if item else None
        plugins = PagePlugins(stage, item, condition, material)
        self.findings |= dict.fromkeys(plugins.findings)
        return design.Page(
            block=stage.block.key,
            stage=stage.key,
            item=item.key if item else "",
            condition=condition.key if condition else "",
            practice=stage.block.practice,
            title=stage.title,
            instructions=stage.instructions,
            stimulus=_stimulus(item, condition) if item else None,
            texts=self._texts(stage, item, condition),
            by_sentence=stage.by_sentence,
            questions=[question.frozen(self._earlier) for question in worded] + plugins.questions,
            cues=plugins.cues,
            task=plugins.task,
            block_born_as=stage.block.born_as,
            stage_born_as=stage.born_as,
            item_born_as=item.born_as if item else "",
            condition_born_as=condition.born_as if condition else "",
        )

    def _recall_faults(self, page: design.Page, item: Item) -> Iterator[str]:
        """Yield what the page's task needs from earlier pages and does not get."""
        if page.task is None:
            return
        expected_codes: dict[str, list[int]] = {}
        for question in page.questions:
            if question.lookup:
                expected_codes |= question.lookup.codes
        for key in task_kinds()[page.task.kind].recalls(page.task.data):
            name = f"{item}_{key}"
            earlier, codes = self._earlier.get(name), expected_codes.get(name)
            if earlier is None:
                yield f"the answer “{key}” from an earlier stage"
            elif self._passages.get(name) != item.passage_id:
                yield f"item “{item}” to be the passage that “{key}” was about"
            elif codes is not None and set(codes) != {option.code for option in earlier.options}:
                yield f"an earlier answer with the codes {sorted(codes)}, which “{key}” is not"

    def _texts(self, stage: Stage, item: Item | None, condition: Condition | None) -> list[design.Text]:
        """Return the item's texts that the stage shows, and note an error for each that is missing."""
        roles = [role for role in design.TEXT_ROLES if getattr(stage, f"show_{role}")]
        if item is None:
            if roles:
                self._error(f"Stage “{stage}” shows a {roles[-1]}, but its block has no items.", stage.block)
            return []
        texts = []
        for role in roles:
            text = _text(role, item, condition)
            if text.text:
                texts.append(text)
            elif role != "context":
                whose = f" for condition “{condition}”" if role == "translation" and condition else ""
                self._error(f"Item “{item}” has no {role}{whose}, but stage “{stage}” shows one.", item)
        lines = [len(sentences(text.text)) for text in texts if text.role in ("source", "translation")]
        if stage.by_sentence and len(set(lines)) > 1:
            self._error(
                f"Stage “{stage}” goes sentence by sentence, but in item “{item}” the source and the "
                f"translation have {lines[0]} and {lines[1]} lines.",
                item,
            )
        return texts


def _text(role: str, item: Item, condition: Condition | None) -> design.Text:
    passage = item.passage
    if role == "translation":
        translation = translation_for(item, condition)
        text = translation.text if translation else ""
    else:
        text = getattr(passage, role)
    language = passage.source_language if role == "source" else passage.target_language
    return design.Text(role, text.replace("\r\n", "\n").strip(), language)


def _stimulus(item: Item, condition: Condition | None) -> design.Stimulus:
    translation = translation_for(item, condition)
    key, attributes = item.passage.key, Material(item.passage, translation).attributes
    if translation is None:
        return design.Stimulus(key, attributes=attributes)
    return design.Stimulus(key, translation.system, translation.label, translation.scores, attributes)
