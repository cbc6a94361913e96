"""Cues and tasks on a participant's page."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from django import forms

from analysis.spec.design import Answers, Design, Page, Task, Value
from surveys.cues import cue_kinds
from surveys.cues.wrong import wrong_cues
from surveys.participant.layout import Layout, ShownCue
from surveys.tasks import task_kinds
from surveys.tasks.answers import task_answers


class Variation(NamedTuple):
    """How one participant's copy of a page differs from another's. Copies that agree share their HTML."""

    wrong_cues: tuple[str, ...] = ()
    recalled: tuple[tuple[str, Value], ...] = ()


def variation(
    design: Design, order: list[int], index: int, seed: int, earlier: Callable[[], Answers]
) -> Variation:
    page = design.pages[index]
    keys = task_kinds()[page.task.kind].recalls(page.task.data) if page.task else ()
    recalled = tuple(
        (key, value) for key in keys if (value := earlier().get(f"{page.item}_{key}")) is not None
    )
    return Variation(wrong_cues(design, order, page, seed), recalled)


def page_context(page: Page, varied: Variation, posted: Mapping[str, Any] | None) -> dict[str, Any]:
    cues = [ShownCue(cue_kinds()[cue.kind], cue.parts[cue.key in varied.wrong_cues]) for cue in page.cues]
    context: dict[str, Any] = {
        "layout": Layout(page.texts, cues, page.by_sentence),
        "plugins": list(dict.fromkeys(cue.kind for cue in cues)),
    }
    if page.task:
        context |= _task_context(page, page.task, varied, posted)
        context["plugins"].append(task_kinds()[page.task.kind])
    return context


def _task_context(
    page: Page, task: Task, varied: Variation, posted: Mapping[str, Any] | None
) -> dict[str, Any]:
    kind, errors = task_kinds()[task.kind], []
    if posted is not None:
        try:
            task_answers(page, posted)
        except forms.ValidationError as error:
            errors = error.messages
    visible = kind.page(task.data, dict(varied.recalled))
    template = f"{kind.folder}/page.html" if visible is not None else ""
    return {"task": visible, "task_template": template, "task_errors": errors, "posted": posted or {}}
