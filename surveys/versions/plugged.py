"""A stage's cues and task as one item and condition get them."""

from collections.abc import Iterable
from itertools import product
from typing import TypeVar

from django.core.exceptions import ValidationError

from analysis.errors import InputError
from analysis.spec import design
from surveys.cues import cue_kinds
from surveys.models import Condition, Cue, Item, Stage, Task
from surveys.plugins import Material
from surveys.questions import AnswerKey, question_kinds
from surveys.tasks import Measure, Output, Work, task_kinds
from surveys.versions.findings import Finding

Use = TypeVar("Use", Cue, Task)


def for_condition(uses: Iterable[Use], condition: Condition | None) -> list[Use]:
    """A condition's own cue replaces the general one of that name, and its own task the general task."""
    mine = sorted(
        (use for use in uses if use.condition in (condition, None)), key=lambda use: bool(use.condition)
    )
    return list({getattr(use, "key", ""): use for use in mine}.values())


class Plugged:
    def __init__(
        self, stage: Stage, item: Item | None, condition: Condition | None, material: Material | None
    ):
        self.cues: list[design.Cue] = []
        self.task: design.Task | None = None
        # The columns that they fill, in the shape of questions, so that exports and plans need no more.
        self.questions: list[design.Question] = []
        self.findings: list[Finding] = []
        uses: list[Cue | Task] = [*for_condition(stage.cues.all(), condition)]
        for use in (*uses, *for_condition(stage.tasks.all(), condition)):
            name = f"{use._meta.verbose_name.capitalize()} “{use}”"  # type: ignore[union-attr]
            if item is None or material is None:
                self.findings.append(Finding(f"{name} needs a block with items.", use))
                continue
            self._item = item.key
            try:
                self._add_cue(use, material) if isinstance(use, Cue) else self._add_task(use, material)
            except (InputError, ValidationError) as fault:
                cause = " ".join(fault.messages) if isinstance(fault, ValidationError) else str(fault)
                self.findings.append(Finding(f"{name} in item “{item}” {cause.rstrip('.')}.", use))

    def _add_cue(self, cue: Cue, material: Material) -> None:
        kind = cue_kinds()[cue.kind]
        options = kind.checked_options(cue.options)
        showings = [kind.show(options, material)]
        self._add(Output(cue.key, f"What the cue “{kind.title}” showed.", "text"), "cue")
        if cue.wrong_percent:
            showings.append(kind.show_wrongly(options, material))
            if showings[0].parts == showings[1].parts:
                raise InputError("would look the same when made wrong")
            wrong = Output(
                f"{cue.key}_wrong", "Whether the cue was made wrong.", "choice", {0: "No", 1: "Yes"}
            )
            self._add(wrong, "cue")
        parts, records = [showing.parts for showing in showings], [showing.record for showing in showings]
        self.cues.append(
            design.Cue(cue.kind, cue.key, parts, records, cue.wrong_percent, kind.summary(cue.options))
        )

    def _add_task(self, task: Task, material: Material) -> None:
        kind = task_kinds()[task.kind]
        data = kind.prepare(kind.checked_options(task.options), material)
        if hidden := {output.name for output in kind.outputs(data)}.intersection(kind.recalls(data)):
            raise InputError(
                f"cannot tell the earlier “{min(hidden)}” from its own: give the earlier task a prefix"
            )
        self.task = design.Task(
            task.kind, data, f"{task.prefix}_" if task.prefix else "", kind.summary(task.options)
        )
        for source, outputs in (("task", kind.outputs(data)), ("measure", kind.measures(data))):
            for output in outputs:
                self._add(output, source, self.task.prefix)

    def _add(self, output: Output, source: str, prefix: str = "") -> None:
        if output.kind not in question_kinds():
            raise InputError(f"has the output “{output.name}” of the unknown kind “{output.kind}”")
        question = design.Question(
            key=prefix + output.name,
            name=f"{self._item}_{prefix}{output.name}",
            kind=output.kind,
            text=output.description,
            columns=[],
            required=output.required,
            options=[design.Option(code, label) for code, label in output.options.items()],
            minimum=output.minimum,
            maximum=output.maximum,
            source=source,
            classes=list(output.classes),
            lookup=self._lookup(output) if isinstance(output, Measure) else None,
        )
        self.questions.append(question_kinds()[output.kind].freeze(question, AnswerKey(output.right)))

    def _lookup(self, measure: Measure) -> design.Lookup | None:
        if not (task := self.task) or not (inputs := measure.decided_by):
            return None
        own = {question.key for question in self.questions}
        keys = {name: task.prefix + name if task.prefix + name in own else name for name in inputs}
        works = (
            Work(task.data, dict(zip(inputs, codes, strict=True)), None)
            for codes in product(*inputs.values())
        )
        return design.Lookup(
            {f"{self._item}_{keys[name]}": list(codes) for name, codes in inputs.items()},
            [None if value is None else float(value) for value in map(measure.function, works)],
        )
