"""Tasks' slow work, which waits for publishing so that reviews stay quick."""

from collections.abc import Iterable

from msgspec.structs import replace

from analysis.design import Design
from surveys.tasks import task_kinds


def completed(design: Design, indexes: Iterable[int] | None = None) -> Design:
    """Every page, unless `indexes` picks some. Each kind of task gets all of its pages in one call."""
    pages = list(design.pages)
    tasks = {
        at: task for at in (range(len(pages)) if indexes is None else indexes) if (task := pages[at].task)
    }
    for kind in dict.fromkeys(task.kind for task in tasks.values()):
        places = [at for at, task in tasks.items() if task.kind == kind]
        datas = task_kinds()[kind].complete([tasks[at].data for at in places])
        for at, data in zip(places, datas, strict=True):
            pages[at] = replace(pages[at], task=replace(tasks[at], data=data))
    return replace(design, pages=pages)
