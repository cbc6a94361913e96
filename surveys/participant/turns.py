"""The threads for tasks' live calls, which studies share."""

import threading
import time
from collections import Counter

# A study that has called within this time is still in use.
IN_USE_SECONDS = 30


class SharedThreads:
    """A study may take them all while it is alone, and otherwise an equal share."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._held: Counter[str] = Counter()
        self._last_calls: dict[str, float] = {}
        self._lock = threading.Lock()

    def take(self, study: str) -> bool:
        """Return at once whether the study gets a thread. Even a refused call makes it count as in use."""
        with self._lock:
            now = time.monotonic()
            self._last_calls = {
                each: at for each, at in self._last_calls.items() if now - at < IN_USE_SECONDS
            }
            self._last_calls[study] = now
            share = max(self.count // len(self._last_calls), 1)
            if self._held.total() >= self.count or self._held[study] >= share:
                return False
            self._held[study] += 1
            return True

    def give_back(self, study: str) -> None:
        with self._lock:
            self._held -= Counter([study])
