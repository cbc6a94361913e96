import math
from collections.abc import Sequence
from typing import NamedTuple

from analysis.errors import InputError


class ScoreScale(NamedTuple):
    """The values that count as 0 and as 100."""

    worst: float
    best: float

    @classmethod
    def parse(cls, text: str) -> "ScoreScale":
        try:
            worst, best = map(float, text.split(":"))
        except ValueError:
            worst = best = math.nan
        if worst == best or not math.isfinite(best - worst):
            raise InputError(f"“{text}” is not WORST:BEST, two different numbers such as 1:5.")
        return cls(worst, best)

    @classmethod
    def of(cls, values: Sequence[float], *, lower_is_better: bool = False) -> "ScoreScale":
        """Guess the scale of these values: 0 to 1, 0 to 100, or else from their lowest to their highest."""
        low, high = min(values), max(values)
        if low >= 0 and (high <= 1 or (lower_is_better and high <= 10)):  # an error rate can pass 1
            low, high = 0, 1
        elif low >= 0 and 10 < high <= 100:
            low, high = 0, 100
        return cls(high, low) if lower_is_better else cls(low, high)

    def percent(self, value: float) -> float:
        return min(100.0, max(0.0, 100 * (value - self.worst) / (self.best - self.worst)))

    def __str__(self) -> str:
        return f"{self.worst:g}:{self.best:g}"
