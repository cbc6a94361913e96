"""What a simulation assumes, as plain data. Importing it loads no numerical library."""

from collections.abc import Iterable, Sequence

from analysis.errors import InputError
from analysis.spec.design import Design, Frozen

KINDS = {
    "effect": "Effect (Cohen's d)",
    "dropout": "Percent who drop out",
    "careless": "Percent who answer carelessly",
    "ineligible": "Percent screened out",
    "correlation": "Correlation of a person's ratings",
    "passage_spread": "SD between passages",
    "passage_slope": "SD of an effect between passages",
    "person_slope": "SD of an effect between people",
}
# In SDs of the noise in one trial. They hold for the whole study, and count only for a mixed model.
VARIATIONS = ("passage_spread", "passage_slope", "person_slope")
RANGES = {
    "effect": (-3, 3),
    "dropout": (0, 90),
    "careless": (0, 90),
    "ineligible": (0, 90),
    "correlation": (0, 0.95),
    **dict.fromkeys(VARIATIONS, (0, 3)),
}
UNLESS_STATED = {
    "dropout": 0.0,
    "careless": 0.0,
    "ineligible": 0.0,
    "correlation": 0.5,
    **dict.fromkeys(VARIATIONS, 0.5),
}
MOST_ASSUMPTIONS = 60
LARGEST_GROUP = 2000
LIMITS = {
    "size of a group": (2, LARGEST_GROUP),
    "target power in percent": (50, 99),
    "number of rehearsals": (100, 100_000),
    "number of participants": (0, 200_000),
    "seed": (0, 2**64),
}


class Settings(Frozen, frozen=True):
    """`sizes` are the numbers recruited, by group; without them a range is tried. `target` is in percent."""

    sizes: dict[str, int] = {}
    target: float = 80
    rehearsals: int = 1000
    seed: int = 1

    def __post_init__(self) -> None:
        for size in self.sizes.values():
            within_limits("size of a group", size)
        within_limits("target power in percent", self.target)
        within_limits("number of rehearsals", self.rehearsals)
        within_limits("seed", self.seed)


def within_limits(name: str, value: float) -> None:
    low, high = LIMITS[name]
    if not low <= value <= high:
        raise InputError(f"The {name} must be from {low:,} to {high:,}.")


class Assumption(Frozen, frozen=True):
    kind: str
    value: float
    score: str = ""
    group: str = ""
    condition: str = ""

    @property
    def title(self) -> str:
        subject = f"Effect on {self.score}" if self.kind == "effect" else KINDS.get(self.kind, self.kind)
        in_group = f" in group {self.group}" if self.group else ""
        in_condition = f" in condition {self.condition}" if self.condition else ""
        return subject + in_group + in_condition

    def faults(self) -> dict[str, str]:
        """Return what is wrong with it, by field."""
        low, high = RANGES[self.kind]
        is_effect = self.kind == "effect"
        faults = [
            ("value", not low <= self.value <= high, f"Give a number from {low} to {high}."),
            (
                "value",
                high == 90 and 0 < self.value < 1,
                f"Give a percentage: 0, or from 1 to {high}. One in ten is 10.",
            ),
            ("score", is_effect and not self.score, "Name the score that the effect is on."),
            ("score", not is_effect and self.score, "Only an effect has a score."),
            ("condition", not is_effect and self.condition, "Only an effect has a condition."),
            ("group", self.kind in VARIATIONS and self.group, "This holds for all groups, so name none."),
        ]
        return {field: message for field, faulty, message in faults if faulty}


def stated(assumptions: Sequence[Assumption], kind: str, group: str = "") -> float:
    """Return the value stated for the group, or else the one for everyone, or else the default."""
    values = {each.group: each.value for each in assumptions if each.kind == kind}
    return values.get(group, values.get("", UNLESS_STATED[kind]))


def defaults(assumptions: Sequence[Assumption], kinds: Iterable[str] = UNLESS_STATED) -> list[Assumption]:
    """Return what is assumed of these kinds for want of a statement, leaving out what is assumed to be 0."""
    given = {each.kind for each in assumptions if not each.group}
    return [
        Assumption(kind, UNLESS_STATED[kind]) for kind in kinds if UNLESS_STATED[kind] and kind not in given
    ]


def check(assumptions: Sequence[Assumption], design: Design) -> None:
    if len(assumptions) > MOST_ASSUMPTIONS:
        raise InputError(f"State at most {MOST_ASSUMPTIONS} expectations.")
    known = {
        "group": [group.key for group in design.groups],
        "condition": sorted({page.condition for page in design.pages} - {""}),
    }
    titles = [each.title for each in assumptions]
    problems = [f"{title}: It is stated twice." for title in dict.fromkeys(titles) if titles.count(title) > 1]
    for each in assumptions:
        problems += [f"{each.title}: {fault}" for fault in each.faults().values()]
        for what, keys in known.items():
            if getattr(each, what) not in ["", *keys]:
                problems.append(
                    f"{each.title}: There is no such {what}. The study has: {', '.join(keys) or 'none'}."
                )
    if problems:
        raise InputError.listing("The expectations cannot be simulated:", problems)
