"""What a log says about effort. A log that does not lead to the submitted text gives no counts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from surveys.events import Event
from surveys.tasks import Measure, Work
from surveys.tasks.editor.replay import as_submitted, replay

ACTIONS = ("open", "key", "submit", "close")
# A page that is closed later than this after its last keystroke was left, not read.
LONGEST_BEFORE_CLOSING = 300_000


class Effort(NamedTuple):
    counts: Counter[str]
    # Milliseconds with the page open before each keystroke, and before submitting.
    gaps: list[int]


# Each of a page's measures asks in turn.
_latest: list[tuple[Work, Effort | None]] = []


def effort(work: Work) -> Effort | None:
    for known, found in _latest[:]:
        if known is work:
            return found
    found = _effort(work)
    _latest[:] = [(work, found)]
    return found


def _effort(work: Work) -> Effort | None:
    if (text := replay(work.events)) is None or as_submitted(text) != work.answers.get("text"):
        return None
    return Effort(Counter(event.kind for event in work.events), list(_gaps(work.events)))


def _gaps(events: Sequence[Event]) -> Iterator[int]:
    waited = 0
    for first, then in pairwise(event for event in events if event.kind in ACTIONS):
        gap = then.milliseconds - first.milliseconds
        if then.kind == "close":
            waited += gap if gap <= LONGEST_BEFORE_CLOSING else 0
        elif then.kind != "open":  # Before an opening the page was closed, perhaps for a night.
            yield waited + gap
            waited = 0


def count(work: Work, kind: str) -> int | None:
    return found.counts[kind] if (found := effort(work)) else None


def keystrokes(work: Work) -> int | None:
    return count(work, "key")


def typing_seconds(work: Work) -> float | None:
    return sum(found.gaps) / 1000 if (found := effort(work)) else None


def _pauses(work: Work) -> list[int] | None:
    shortest = work.data["pause_from"] * 1000
    return [gap for gap in found.gaps if gap >= shortest] if (found := effort(work)) else None


def pauses(work: Work) -> int | None:
    return None if (gaps := _pauses(work)) is None else len(gaps)


def pause_seconds(work: Work) -> float | None:
    return None if (gaps := _pauses(work)) is None else sum(gaps) / 1000


def replayed(work: Work) -> int | None:
    return int(effort(work) is not None) if work.events else None


MEASURES = (
    Measure("keystrokes", "Keys pressed, and edits made without a key.", function=keystrokes, minimum=0),
    Measure("typing_seconds", "Seconds with the editor open.", function=typing_seconds, minimum=0),
    Measure("pauses", "Pauses before, between and after keystrokes.", function=pauses, minimum=0),
    Measure("pause_seconds", "Seconds spent in those pauses.", function=pause_seconds, minimum=0),
    Measure(
        "replayed",
        "Whether replaying the events gives the submitted text. Empty if there are none.",
        "choice",
        {0: "No", 1: "Yes"},
        function=replayed,
    ),
)
