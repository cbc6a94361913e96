import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress_bar(
    unit: str, items: Iterable[object] | None = None, total: int | None = None, *, logged_as: str = ""
) -> tqdm:
    """A progress bar that appears only on a terminal, and only while the work keeps someone waiting.

    Work that runs for minutes gives a title in `logged_as`. Its bar stays when the work is done, and is
    also written to a log now and then.
    """
    if not logged_as:
        return tqdm(items, total=total, unit=f" {unit}", delay=1, leave=False, disable=None)
    seconds = 0.5 if sys.stderr.isatty() else 15
    return tqdm(
        items, logged_as, total, unit=f" {unit}", delay=1, mininterval=seconds, maxinterval=60, smoothing=0
    )
