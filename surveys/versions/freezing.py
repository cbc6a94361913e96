"""A draft resolved into the design that participants get, with whatever stands in the way."""

from collections.abc import Iterator

from django.db.models import Model

from analysis.spec import design
from stimuli.models import Translation
from stimuli.segments import sentences
from surveys.draft.groups import PlannedRun, planned_groups
from surveys.models import Condition, Item, Stage, Study
from surveys.plugins import Material
from surveys.tasks import task_kinds
from surveys.versions.findings import Finding
from surveys.versions.plugged import Plugged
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
    """Takes a `whole_draft`. A draft with errors still gives a design, so that it can be previewed."""
    freezer = _Freezer()
    groups = [freezer.group(key, runs, row) for key, runs, row in planned_groups(draft)]
    settings = {field: getattr(draft, field) for field in STUDY_FIELDS}
    return design.Design(**settings, pages=freezer.pages, groups=groups), list(freezer.findings)


def translation_for(item: Item, condition: Condition | None) -> Translation | None:
    variants = (variant.translation for variant in item.variants.all() if variant.condition == condition)
    return next(variants, item.translation)


def material_of(item: Item, condition: Condition | None, by_sentence: bool = False) -> Material:
    return Material(item.passage, translation_for(item, condition), by_sentence, item.gold)


class _Freezer:
    def __init__(self) -> None:
        self.pages: list[design.Page] = []
        self.findings: dict[Finding, None] = {}
        self._page_indexes: dict[tuple[Stage, Item | None, Condition | None], int] = {}
        # The questions that the group being frozen has certainly met so far.
        self._earlier: dict[str, design.Question] = {}
        # The passage that each of those was about.
        self._passages: dict[str, int] = {}

    def _error(self, message: str, fix_in: Model) -> None:
        self.findings[Finding(message, fix_in)] = None

    def group(self, key: str, runs: list[PlannedRun], row: Model) -> design.Group:
        self._earlier = {}
        group = design.Group(key, [self._run(run, row) for run in runs])
        if not group.page_order:
            self._error(f"Group “{key}” has no pages.", row)
        return group

    def _run(self, run: PlannedRun, row: Model) -> design.Run:
        block = run.block
        items: list[Item | None] = [item for item in block.items.all() if run.item_set in ("", item.item_set)]
        if run.item_set and not items:
            self._error(f"Block “{block}” has no items in set “{run.item_set}”.", row)
        trials = []
        met: dict[str, design.Question] = {}
        for item in items or [None]:
            known = len(self._earlier)
            trials.append([self._page(stage, item, run.condition) for stage in block.stages.all()])
            # In a shuffled block no item is sure to come before another.
            while block.shuffle_items and len(self._earlier) > known:
                met.update([self._earlier.popitem()])
        self._earlier.update(met)
        return design.Run(trials, block.shuffle_items and len(items) > 1)

    def _page(self, stage: Stage, item: Item | None, condition: Condition | None) -> int:
        worded = [WordedQuestion(question, item, condition) for question in stage.questions.all()]
        for question in worded:
            for fault in question.faults(self._earlier):
                where = f" in item “{item}”" if item else ""
                fix_in = item if item and not question.question.shown_if_question else stage
                self._error(f"Question “{question.question}”{where} {fault}.", fix_in)
        if (stage, item, condition) not in self._page_indexes:
            self._page_indexes[stage, item, condition] = len(self.pages)
            material = material_of(item, condition, stage.by_sentence) if item else None
            plugged = Plugged(stage, item, condition, material)
            self.findings |= dict.fromkeys(plugged.findings)
            self.pages.append(
                design.Page(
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
                    questions=[question.frozen(self._earlier) for question in worded] + plugged.questions,
                    cues=plugged.cues,
                    task=plugged.task,
                )
            )
        index = self._page_indexes[stage, item, condition]
        questions = {question.name: question for question in self.pages[index].questions}
        if item:
            for fault in self._recall_faults(self.pages[index], item):
                self._error(f"The task of stage “{stage}” needs {fault}.", stage)
            self._passages |= dict.fromkeys(questions, item.passage_id)
        self._earlier.update(questions)
        return index

    def _recall_faults(self, page: design.Page, item: Item) -> Iterator[str]:
        expected = {name: codes for q in page.questions if q.lookup for name, codes in q.lookup.codes.items()}
        for key in task_kinds()[page.task.kind].recalls(page.task.data) if page.task else ():
            if (earlier := self._earlier.get(name := f"{item}_{key}")) is None:
                yield f"the answer “{key}” from an earlier stage"
            elif self._passages.get(name) != item.passage_id:
                yield f"item “{item}” to be the passage that “{key}” was about"
            elif name in expected and set(expected[name]) != {option.code for option in earlier.options}:
                yield f"an earlier answer with the codes {sorted(expected[name])}, which “{key}” is not"

    def _texts(self, stage: Stage, item: Item | None, condition: Condition | None) -> list[design.Text]:
        roles = [role for role in design.TEXT_ROLES if getattr(stage, f"show_{role}")]
        if item is None:
            if roles:
                self._error(f"Stage “{stage}” shows a {roles[-1]}, but its block has no items.", stage.block)
            return []
        passage, translation = item.passage, translation_for(item, condition)
        texts = []
        for role in roles:
            text = (
                (translation.text if translation else "") if role == "translation" else getattr(passage, role)
            )
            if text.strip():
                language = passage.source_language if role == "source" else passage.target_language
                texts.append(design.Text(role, text.replace("\r\n", "\n").strip(), language))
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


def _stimulus(item: Item, condition: Condition | None) -> design.Stimulus:
    translation = translation_for(item, condition)
    key, attributes = item.passage.key, Material(item.passage, translation).attributes
    if translation is None:
        return design.Stimulus(key, attributes=attributes)
    return design.Stimulus(key, translation.system, translation.label, translation.scores, attributes)
