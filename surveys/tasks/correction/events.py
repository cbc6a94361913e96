"""The log of a page, from which the browser restores a draft and the export takes the time worked."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypedDict

from surveys.events import Event
from surveys.tasks.correction.operations import Index, Operation, Operations

BREAK_SECONDS = 300


class Chose(TypedDict):
    """The translations that are ticked as right, and the one being corrected, counted from 0."""

    ticked: list[Index]
    picked: Index | None


class Opened(Chose):
    # For each translation.
    operations: list[Operations]


class Changed(TypedDict):
    operation: Operation


class Plain(TypedDict):
    pass


EVENTS: dict[str, type] = {
    "opened": Opened,
    "chose": Chose,
    "changed": Changed,
    "undid": Plain,
    "sent": Plain,
    "closed": Plain,
}


def working_seconds(events: Sequence[Event]) -> float:
    """Leave out time with the page closed or waiting to be sent. A pause counts up to a limit."""
    gaps = (
        then.milliseconds - first.milliseconds
        for first, then in pairwise(events)
        if first.kind != "sent" and then.kind != "opened"
    )
    return sum(min(gap, 1000 * BREAK_SECONDS) for gap in gaps) / 1000
