"""Background work that nobody asks for, and nobody sees."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Upkeep(NamedTuple):
    """Give its dotted name in settings.UPKEEP. Each runs in one process at a time, on all machines together.

    Every worker calls `due` every second or two, or less often if it is slow. It loads no numerical library.
    While it returns any IDs, such as those of studies, a job's process calls `work` with each in turn. That
    must be safe to kill and to repeat. If it stops after some seconds with its ID still due, the other IDs
    get their turn. It never delays another upkeep, or a researcher's job.
    """

    due: Callable[[], Iterable[int]]
    work: Callable[[int], object]
