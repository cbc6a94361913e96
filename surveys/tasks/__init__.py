"""The contract of a task: an interaction richer than a form field. Each subfolder is one."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.http import QueryDict

from analysis.spec.design import Answers, Task, Value
from surveys.events import Event
from surveys.plugins import Data, Material, Plugin, discover


class Work(NamedTuple):
    """One participant's finished page, as a measure sees it."""

    data: Data
    # The task's own answers by their names, and the item's other answers by their keys.
    answers: Answers
    seconds: float | None
    events: Sequence[Event] = ()
    # Whether the export was asked to wait for measures that take seconds a trial.
    can_wait: bool = False


def work_on(task: Task, answers: Answers, seconds: float | None, events: Sequence[Event]) -> Work:
    """Takes the item's answers by their keys."""
    own = {key.removeprefix(task.prefix): v for key, v in answers.items() if key.startswith(task.prefix)}
    named = {**answers, **own}
    # An answer that is missing here must not be filled in by the same task's use without a prefix.
    for output in task_kinds()[task.kind].outputs(task.data) if task.prefix else ():
        if output.name not in own:
            named.pop(output.name, None)
    return Work(task.data, named, seconds or None, events)


@dataclass(frozen=True)
class Output:
    """A column that a task fills for each item. Without options, the range is what rehearsals draw from."""

    name: str
    description: str
    kind: str = "number"
    options: Mapping[int, str] = field(default_factory=dict)
    minimum: float | None = None
    maximum: float | None = None
    # The codes that count as right, for percent correct and for checks. Browsers never get them.
    right: Sequence[int] = field(default=(), kw_only=True)
    # Whether an imported row is unfinished without it.
    required: bool = field(default=False, kw_only=True)
    # For a text that is a JSON list of [expected, given] pairs of these: the report gives a confusion matrix.
    classes: Sequence[str] = field(default=(), kw_only=True)


@dataclass(frozen=True, kw_only=True)
class Measure(Output):
    """Computed at export. The function gives None where there is no value."""

    function: Callable[[Work], Value | None]
    # Where a few coded answers alone decide it: their codes, by name. Rehearsals then work it out from
    # those answers, and an expected effect on it moves the first of them.
    decided_by: Mapping[str, Iterable[int]] = field(default_factory=dict)


class TaskKind(Plugin):
    # The kinds of event that its script records, each with a TypedDict of the detail. Others are refused.
    events: Mapping[str, Any] = {}
    # Gives the export the file <export_name>.jsonl, of its `export_record`s.
    export_name = ""

    def prepare(self, options: Data, material: Material) -> Data:
        """All that the task needs for one item, as JSON data to freeze. InputError is a publishing error."""
        return options

    def check_server(self, datas: list[Data]) -> None:
        """A quick look for what `complete` needs of this server. The review shows its InputError."""

    def complete(self, datas: list[Data]) -> list[Data]:
        """Slow work on all its pages' data, done at publishing, not in the review. InputError stops it."""
        return datas

    def outputs(self, data: Data) -> Sequence[Output]:
        """The answers that `read` gives."""
        return ()

    def measures(self, data: Data) -> Sequence[Measure]:
        return ()

    def recalls(self, data: Data) -> Sequence[str]:
        """The keys of the item's earlier answers that its page depends on."""
        return ()

    def page(self, data: Data, recalled: Answers) -> Data | None:
        """All that its `page.html` may see, as `task`. None if it draws nothing."""
        return None

    def read(self, data: Data, posted: QueryDict) -> dict[str, Value]:
        """Raises ValidationError to show the page again, where the template has `posted`."""
        return {}

    def simulate(self, data: Data, wished: Answers, chance: random.Random) -> dict[str, str]:
        """What a participant might post. `wished` has values for its measures to come near."""
        return {}

    def simulate_events(
        self, data: Data, posted: Mapping[str, str], wished: Answers, chance: random.Random
    ) -> list[Event]:
        """How they came to post that. The page then takes as long as the events do."""
        return []

    def live(self, data: Data, question: Data) -> Data:
        """Answers its script's `ask`. Anyone may send any question: InputError refuses it."""
        raise NotImplementedError

    def inspect(self, work: Work) -> Data | None:
        """All that `inspect_template` may see in admin, as `task`. None if there is nothing to show."""
        raise NotImplementedError

    def export_record(self, work: Work) -> Data | None:
        """A line of its own export file, or None for no line."""
        raise NotImplementedError

    def gold_page(self, options: Data, materials: Sequence[Material], query: QueryDict) -> Data:
        """All that `gold.html` may see in admin, as `task`. There is a material for each condition."""
        raise NotImplementedError

    def read_gold(self, options: Data, materials: Sequence[Material], posted: QueryDict) -> list[Data]:
        """The item's new gold standard, which `Material.gold` then has. ValidationError refuses it."""
        raise NotImplementedError

    def with_gold_of(self, data: Data, newer: Sequence[Data]) -> Data:
        """An earlier version's data, with the gold standard of the same item's pages in the newest."""
        return data

    @property
    def has_gold(self) -> bool:
        return type(self).read_gold is not TaskKind.read_gold

    @property
    def inspect_template(self) -> str:
        return f"{self.folder}/inspect.html"

    @property
    def is_live(self) -> bool:
        return type(self).live is not TaskKind.live

    @property
    def is_inspectable(self) -> bool:
        return type(self).inspect is not TaskKind.inspect


def task_kinds() -> dict[str, TaskKind]:
    return discover(__name__)
