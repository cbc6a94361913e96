"""Cues and tasks on a participant's page."""

import random
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from django import forms

from analysis.design import Answers, Design, Page, Task, Value
from surveys.cues import cue_kinds
from surveys.running.layout import Layout, ShownCue
from surveys.tasks import task_kinds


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


def wrong_cues(design: Design, order: list[int], page: Page, seed: int) -> tuple[str, ...]:
    """An exact share of the items. Every cue and stage takes them from one draw, so they agree."""
    if not any(cue.wrong_percent for cue in page.cues):
        return ()
    items = items_beside(page, (design.pages[index] for index in order))
    place = random.Random(f"{seed} {page.block} {page.condition}").sample(items, len(items)).index(page.item)
    return tuple(cue.key for cue in page.cues if place < wrong_count(len(items), cue.wrong_percent))


def items_beside(page: Page, seen: Iterable[Page]) -> list[str]:
    return sorted(
        {other.item for other in seen if (other.block, other.condition) == (page.block, page.condition)}
    )


def wrong_count(items: int, percent: int) -> int:
    return (items * percent + 50) // 100


def cue_records(page: Page, wrong: tuple[str, ...]) -> dict[str, Value]:
    records: dict[str, Value] = {}
    for cue in page.cues:
        records[f"{page.item}_{cue.key}"] = cue.records[cue.key in wrong]
        if cue.wrong_percent:
            records[f"{page.item}_{cue.key}_wrong"] = int(cue.key in wrong)
    return records


def task_answers(page: Page, posted: Any) -> dict[str, Value]:
    if (task := page.task) is None:
        return {}
    answers = task_kinds()[task.kind].read(task.data, posted)
    return {f"{page.item}_{task.prefix}{name}": value for name, value in answers.items()}


def calls_the_server(page: Page) -> bool:
    kind = task_kinds()[page.task.kind] if page.task else None
    return kind is not None and (bool(kind.events) or kind.is_live)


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
