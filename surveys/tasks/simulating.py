"""A simulated participant's cues and tasks, through the same code as a real one's."""

import random

from django.http import QueryDict

from analysis.design import Design, Value
from surveys.running.plugins import cue_records, task_answers, wrong_cues
from surveys.tasks import task_kinds


def act_out(
    design: Design, order: list[int], submitted: int, answers: dict[str, Value], chance: random.Random
) -> None:
    """Replaces what was drawn for cues, tasks and measures by what the pages would have stored."""
    seed = chance.getrandbits(53)
    for position, index in enumerate(order):
        page = design.pages[index]
        drawn = {q.key: answers.pop(q.name) for q in page.questions if q.source and q.name in answers}
        if position >= submitted:
            continue
        answers.update(cue_records(page, wrong_cues(design, order, page, seed)))
        if task := page.task:
            wished = {key.removeprefix(task.prefix): value for key, value in drawn.items()}
            posted = QueryDict(mutable=True)
            posted.update(task_kinds()[task.kind].simulate(task.data, wished, chance))
            answers.update(task_answers(page, posted))
