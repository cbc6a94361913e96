"""The contract of a task: an interaction richer than a form field. Each subfolder is one."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.http import QueryDict

from analysis.design import Answers, Value
from surveys.plugins import Data, Material, Plugin, discover


class Work(NamedTuple):
    """One participant's finished page, as a measure sees it."""

    data: Data
    # The task's own answers by their names, and the item's other answers by their keys.
    answers: Answers
    seconds: float | None


@dataclass(frozen=True)
class Output:
    """A column that a task fills for each item. Without options, the range is what rehearsals draw from."""

    name: str
    description: str
    kind: str = "number"
    options: Mapping[int, str] = field(default_factory=dict)
    minimum: float | None = None
    maximum: float | None = None


@dataclass(frozen=True, kw_only=True)
class Measure(Output):
    """Computed at export. The function gives None where there is no value."""

    function: Callable[[Work], Value | None]


class TaskKind(Plugin):
    def prepare(self, options: Data, material: Material) -> Data:
        """All that the task needs for one item, as JSON data to freeze. InputError is a publishing error."""
        return options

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


def task_kinds() -> dict[str, TaskKind]:
    return discover(__name__)
