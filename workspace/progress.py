from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def terminal_bar(unit: str, items: Iterable[Any] | None = None, total: int | None = None) -> tqdm:
    """Shown only on a terminal, and only while the work keeps someone waiting."""
    return tqdm(items, total=total, unit=f" {unit}", delay=1, leave=False, disable=None)
