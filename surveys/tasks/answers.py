"""What the page loop asks of a page's task."""

from typing import Any

from analysis.spec.design import Page, Value
from surveys.tasks import task_kinds


def task_answers(page: Page, posted: Any) -> dict[str, Value]:
    if (task := page.task) is None:
        return {}
    answers = task_kinds()[task.kind].read(task.data, posted)
    return {f"{page.item}_{task.prefix}{name}": value for name, value in answers.items()}


def calls_the_server(page: Page) -> bool:
    kind = task_kinds()[page.task.kind] if page.task else None
    return kind is not None and (bool(kind.events) or kind.is_live)
