"""Works out one trial's measures. This file is part of the code that their hash covers."""

import logging
import math
from collections.abc import Callable, Collection, Sequence
from typing import TypeGuard

import msgspec

from analysis.errors import InputError
from analysis.spec.design import Page, Task, Value
from surveys.events import Event
from surveys.tasks import Work, task_kinds, work_on

TOO_LONG = "It took too long."
logger = logging.getLogger(__name__)


class TrialMeasures(msgspec.Struct, array_like=True, gc=False):
    """One page's measures, as they are cached."""

    digest: str
    # By column.
    values: dict[str, bool | int | float | str]
    # The names of those that have no value yet and may get one: nobody waited for them, or they failed.
    pending: list[str]
    engine: str = ""
    # Why each of those that failed did.
    failures: dict[str, str] = {}


class TaskPage:
    """A page of one version, with its task's newest gold standard."""

    def __init__(self, page: Page, task: Task) -> None:
        self.item, self.condition = page.item, page.condition
        self.task, self.kind = task, task_kinds()[task.kind]
        self.measures = {measure.name: measure for measure in self.kind.measures(task.data)}
        self.columns = {name: f"{page.item}_{task.prefix}{name}" for name in self.measures}
        # What a few codes decide is quicker to work out than to look up.
        self.is_cached = not all(measure.decided_by for measure in self.measures.values())
        self.engine = self.kind.measuring_engine(task.data)

    def is_current(self, trial: TrialMeasures, digest: str) -> bool:
        """What an engine worked out stands until another takes its place, even where none is set up."""
        return trial.digest == digest and self.engine in ("", trial.engine)

    def work(self, item_answers: Sequence[str], seconds: float | None, events: Sequence[Event]) -> Work:
        """`item_answers` has the stored JSON of each of the item's pages."""
        start = f"{self.item}_"
        answers = {
            name.removeprefix(start): value
            for stored in item_answers
            for name, value in msgspec.json.decode(stored).items()
        }
        return work_on(self.task, answers, seconds, events)


# Says whether to wait for the page's measure of this name, should it be slow.
Awaited = Callable[[TaskPage, str], bool]


def every_measure(page: TaskPage, name: str) -> bool:
    return True


class Measurer:
    """Serves one export, report or fill."""

    def __init__(self, awaited: Awaited) -> None:
        self.awaited = awaited
        self._reasons: set[str] = set()
        # Kinds of task with a measure's name. One time-out is not waited for again in every trial.
        self._timed_out: set[tuple[str, str]] = set()

    def due(self, page: TaskPage, trial: TrialMeasures) -> list[str]:
        """Return the names of the trial's pending measures that are waited for."""
        return [name for name in trial.pending if self.awaited(page, name)]

    def begin(self, page: TaskPage, work: Work, digest: str) -> TrialMeasures:
        """Return the trial with its quick measures."""
        trial = TrialMeasures(digest, {}, [], page.engine)
        for name, measure in page.measures.items():
            try:
                value = measure.function(work)
            except (InputError, TimeoutError):
                value = None  # It stays pending, and whoever waits for it hears why.
            if value is None:
                trial.pending.append(name)
                # An imported value stands where the records behind it were not imported.
                value = work.answers.get(page.task.prefix + name)
            if _is_value(value):
                trial.values[page.columns[name]] = value
        return trial

    def finish(self, page: TaskPage, work: Work, trial: TrialMeasures, names: Collection[str]) -> None:
        """Wait for these pending measures. One that fails stays pending."""
        work = work._replace(can_wait=True)
        for name in names:
            if (page.task.kind, name) in self._timed_out:
                trial.failures[name] = TOO_LONG
                continue
            try:
                value = page.measures[name].function(work)
            except InputError as error:
                self._fail(trial, name, str(error))
            except TimeoutError:
                self._timed_out.add((page.task.kind, name))
                self._fail(trial, name, TOO_LONG)
            else:
                trial.pending.remove(name)
                trial.failures.pop(name, None)
                if _is_value(value):
                    trial.values[page.columns[name]] = value

    def _fail(self, trial: TrialMeasures, name: str, reason: str) -> None:
        trial.failures[name] = reason
        message = f"The measure “{name}” is empty where it could not be worked out. {reason}"
        if message not in self._reasons:
            self._reasons.add(message)
            logger.warning(message)


def _is_value(value: Value | None) -> TypeGuard[Value]:
    """JSON has no NaN or infinity, so they count as no value."""
    return math.isfinite(value) if isinstance(value, float) else value is not None
