"""What raters must say for a translation's label to be confirmed. It loads no numerical library."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from analysis.spec.design import Frozen

RATERS = {"every": "Every rater", "most": "More than half of the raters", "mean": "The raters' mean"}
VERDICTS = {True: "confirmed", False: "rejected", None: "unconfirmed"}
Ratings = Mapping[str, Sequence[float]]
# Means such as 11/3 are compared with bounds that were typed, and with each other.
PLACES = 9


class LabelRule(Frozen, frozen=True):
    """One requirement. A label is confirmed when all of its rules hold."""

    label: str
    question: str
    raters: str = "every"
    at_least: float | None = None
    at_most: float | None = None
    above: str = ""
    fewest_raters: int = 3

    @property
    def questions(self) -> list[str]:
        return [self.question, self.above] if self.above else [self.question]

    def __str__(self) -> str:
        ends = (("at least", self.at_least), ("at most", self.at_most))
        bounds = [f"{words} {end:g}" for words, end in ends if end is not None]
        if self.above:
            bounds.append(f"above the mean of {self.above}")
        return f"{RATERS[self.raters]}: {self.question} {' and '.join(bounds)} ({self.fewest_raters}+ raters)"

    def holds(self, ratings: Ratings) -> bool | None:
        """Return whether the ratings meet the rule, or None while there are too few."""
        if any(len(ratings.get(name, ())) < max(1, self.fewest_raters) for name in self.questions):
            return None
        floor = round(fmean(ratings[self.above]), PLACES) if self.above else None
        values = ratings[self.question]
        if self.raters == "mean":
            values = [round(fmean(values), PLACES)]
        fits = [
            (self.at_least is None or value >= self.at_least)
            and (self.at_most is None or value <= self.at_most)
            and (floor is None or value > floor)
            for value in values
        ]
        return 2 * sum(fits) > len(fits) if self.raters == "most" else all(fits)


def verdict(label: str, ratings: Ratings, rules: Sequence[LabelRule]) -> bool | None:
    """Return whether all of a label's rules hold, or None if it has no rule or too few raters."""
    outcomes = [rule.holds(ratings) for rule in rules if rule.label == label]
    return None if not outcomes or None in outcomes else all(outcomes)


def rated_questions(rules: Sequence[LabelRule]) -> list[str]:
    return list(dict.fromkeys(name for rule in rules for name in rule.questions))


def labels_met(ratings: Ratings, rules: Sequence[LabelRule]) -> list[str]:
    return [label for label in dict.fromkeys(rule.label for rule in rules) if verdict(label, ratings, rules)]
