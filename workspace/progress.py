"""The progress of slow work: drawn on the terminal by a command, and on its page by a job."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Generic, NamedTuple, Self

from typing_extensions import TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item", default=object)
SECONDS_BETWEEN_REPORTS = 0.25


class Progress(NamedTuple):
    title: str = ""
    unit: str = ""
    done: int = 0
    total: int | None = None
    # How much of the whole work is done, where this bar counts only a stretch of it.
    whole: float | None = None

    @property
    def fraction(self) -> float:
        if self.whole is not None:
            return self.whole
        return min(self.done / self.total, 1) if self.total else 0

    @property
    def thousandths(self) -> int:
        return round(1000 * self.fraction)


# A job sets this, and its bars then report here in place of drawing.
listener: ContextVar[Callable[[Progress], object] | None] = ContextVar("listener", default=None)


class Bar(Generic[Item]):
    """Go through it as through its items, or use it in a `with` block and call `update`."""

    def __init__(self, unit: str, items: Iterable[Item], total: int | None, title: str) -> None:
        self.unit, self.items, self.total, self.title = unit, items, total, title
        self.n = 0  # How many are done.
        self._listener = listener.get()
        self._next_report = 0.0
        self._drawing = None if self._listener else _drawing(unit, total, title)
        self.update(0)

    def update(self, count: int = 1) -> None:
        self.n += count
        if self._drawing is not None:
            self._drawing.update(count)
        elif self._listener and (time.monotonic() >= self._next_report or self.n == self.total):
            self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS
            self._listener(Progress(self.title, self.unit, self.n, self.total))

    def close(self) -> None:
        if self._drawing is not None:
            self._drawing.close()

    def __iter__(self) -> Iterator[Item]:
        with self:
            for item in self.items:
                yield item
                self.update()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def progress_bar(
    unit: str, items: Iterable[Item] | None = None, total: int | None = None, *, logged_as: str = ""
) -> Bar[Item]:
    """In a command, the bar appears only on a terminal, and only while the work keeps someone waiting.

    Work that runs for minutes gives a title in `logged_as`. Its bar stays when the work is done, and is
    also written to a log now and then. A job's page shows the bar that moved last, within its `stretch`.
    """
    if total is None and isinstance(items, Sized):
        total = len(items)
    return Bar(unit, () if items is None else items, total, logged_as)


@contextmanager
def stretch(start: float, end: float, title: str = "") -> Iterator[None]:
    """Say that this block is the part of a job's work from `start` to `end`, which go from 0 to 1.

    The job's bar then moves through that part as the bars inside do, and never back. Stretches can nest.
    """
    outer = listener.get()
    if outer is None:
        yield
        return
    reached = start

    def report(inner: Progress) -> None:
        nonlocal reached
        reached = max(reached, start + (end - start) * inner.fraction)
        outer(inner._replace(title=inner.title or title, whole=reached))

    report(Progress())
    token = listener.set(report)
    try:
        yield
    finally:
        listener.reset(token)


def even_stretch(item: Item, items: Sequence[Item], title: str = "") -> AbstractContextManager[None]:
    """Return the item's stretch, where each of the items has an equal part of the work."""
    place = items.index(item)
    return stretch(place / len(items), (place + 1) / len(items), title)


def _drawing(unit: str, total: int | None, title: str) -> "tqdm | None":
    on_terminal = sys.stderr.isatty()
    if not (on_terminal or title):
        return None
    from tqdm import tqdm

    if not title:
        return tqdm(total=total, unit=f" {unit}", delay=1, leave=False)
    seconds = 0.5 if on_terminal else 15
    return tqdm(
        None, title, total, unit=f" {unit}", delay=1, mininterval=seconds, maxinterval=60, smoothing=0
    )
