"""The analysis plan as plain data. It names the design's parts by key, and loads no numerical library."""

from collections.abc import Container
from typing import Annotated

from msgspec import Meta

from analysis.spec.design import Frozen
from analysis.spec.label_rules import LabelRule

SCORE_KINDS = {
    "answer": "An answer",
    "mean": "Mean over items",
    "total": "Total over items",
    "correct": "Percent correct",
    "d_prime": "Sensitivity (d′) of a yes/no answer",
    "criterion": "Criterion (c) of a yes/no answer",
    "precision": "Precision (right over found)",
    "recall": "Recall (right over expected)",
    "f1": "F1, with a table of precision and recall",
    "scale": "Scale mean, with Cronbach's alpha",
    "sum": "Sum or difference",
    "agreement": "Agreement of a ranking with measured scores",
    "change": "Change at an item (this item minus the one before)",
    "drop": "Drop at an item (the one before minus this item)",
    "recovery": "Recovery after an item (the next minus this item)",
}
RULE_KINDS = {
    "unfinished": "Did not finish",
    "straight_lining": "Gave one answer to everything",
    "failed_checks": "Failed checks",
    "too_fast": "Too fast",
    "returned": "Returned at the recruiter",
    "flagged": "Flagged in the browser",
    "manual": "Excluded by hand",
}
# By column of participants.csv.
FLAGS = {
    "pastes": "pasting",
    "focus_losses": "leaving the page",
    "text_altered": "text altered in the browser",
}
COMPARISON_KINDS = {
    "groups": "One score between groups",
    "conditions": "One score between conditions",
    "scores": "Several scores of the same people",
    "value": "One score against a fixed value",
    "correlation": "Correlation of two scores",
}
TESTS = {
    "welch": "Welch t-test",
    "student": "Student t-test",
    "paired": "Paired t-test",
    "one_sample": "One-sample t-test",
    "ancova": "Baseline as covariate (ANCOVA)",
    "welch_anova": "Welch ANOVA",
    "anova": "One-way ANOVA",
    "repeated_anova": "Repeated-measures ANOVA",
    "mann_whitney": "Mann-Whitney U",
    "wilcoxon": "Wilcoxon signed-rank",
    "kruskal_wallis": "Kruskal-Wallis, with Dunn's test",
    "friedman": "Friedman",
    "chi_square": "Chi-square",
    "fisher": "Fisher's exact test",
    "mcnemar": "McNemar's exact test",
    "cochran": "Cochran's Q, with McNemar's test",
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
    "equivalence": "Equivalence (two one-sided tests)",
    "mixed": "Linear mixed model (participants and items)",
}
ROLES = {"primary": "Primary", "secondary": "Secondary", "as_published": "As published"}
CORRECTIONS = {"holm": "Holm", "bonferroni": "Bonferroni", "none": "None"}

# The fields that each kind reads. Admin shows only these, and a study file may set no others.
OVER_ITEMS = ("items", "conditions", "having", "split_by")
DETECTION_KINDS = ("d_prime", "criterion")
COUNTS = {
    "precision": ("question", "found"),
    "recall": ("question", "expected"),
    "f1": ("question", "found", "expected"),
}
SCORE_FIELDS = {
    **{kind: (*counts, *OVER_ITEMS) for kind, counts in COUNTS.items()},
    "answer": ("question", "item", "conditions"),
    **dict.fromkeys(("mean", "total", *DETECTION_KINDS), ("question", *OVER_ITEMS)),
    "correct": ("questions", *OVER_ITEMS),
    "scale": ("questions", *OVER_ITEMS),
    "agreement": ("question", "questions"),
    "sum": ("add", "subtract", *OVER_ITEMS),
    "change": ("question", "item"),
    "drop": ("question", "item"),
    "recovery": ("question", "item"),
}
RULE_FIELDS = {
    "unfinished": ("keep_from_percent",),
    "straight_lining": ("questions", "items", "waived_groups"),
    "failed_checks": ("questions", "items", "tolerance", "waived_conditions", "waived_groups"),
    "too_fast": ("seconds", "waived_groups"),
    "returned": (),
    "flagged": ("flags", "tolerance", "waived_groups"),
    "manual": (),
}
COMPARISON_FIELDS = {
    "groups": ("score", "groups", "conditions", "baseline", "bound", "pairs_only"),
    "conditions": ("score", "groups", "conditions", "baseline", "bound", "pairs_only"),
    "scores": ("scores", "groups", "conditions", "bound", "pairs_only"),
    "value": ("score", "groups", "conditions", "value"),
    "correlation": ("scores", "groups", "conditions"),
}


def _require(name: str, value: str, allowed: Container[str]) -> None:
    """A plan may come from a bundle that was edited by hand."""
    if value not in allowed:
        raise ValueError(f"Unknown {name} “{value}”")


class Part(Frozen, frozen=True):
    key: str
    label: str = ""

    @property
    def title(self) -> str:
        return self.label or self.key


class Score(Part, frozen=True):
    kind: str = "answer"
    question: str = ""
    questions: list[str] = []
    item: str = ""
    items: list[str] = []
    conditions: list[str] = []
    # Entries such as "harm=high". A trial counts if it matches one entry of each attribute named.
    having: list[str] = []
    split_by: str = ""
    add: list[str] = []
    subtract: list[str] = []
    found: str = ""
    expected: str = ""

    def __post_init__(self) -> None:
        _require("kind", self.kind, SCORE_KINDS)

    @property
    def inputs(self) -> list[str]:
        """The questions, columns and other scores that it is made of."""
        names = (self.question, *self.questions, *self.add, *self.subtract, self.found, self.expected)
        return [name for name in names if name]


class Rule(Part, frozen=True):
    kind: str = "unfinished"
    questions: list[str] = []
    items: list[str] = []
    flags: list[str] = []
    tolerance: int = 0
    seconds: float | None = None
    keep_from_percent: float | None = None
    waived_conditions: list[str] = []
    waived_groups: list[str] = []

    def __post_init__(self) -> None:
        _require("kind", self.kind, (*RULE_KINDS, "ending"))

    @property
    def title(self) -> str:
        return self.label or RULE_KINDS[self.kind]


class Comparison(Part, frozen=True):
    kind: str = "groups"
    score: str = ""
    scores: list[str] = []
    groups: list[str] = []
    conditions: list[str] = []
    baseline: str = ""
    value: float = 0
    # Empty: the design picks it.
    test: str = ""
    bound: float | None = None
    pairs_only: bool = False
    role: str = "primary"
    family: str = ""
    correction: str = "holm"
    alpha: Annotated[float, Meta(gt=0, lt=0.5)] = 0.05

    def __post_init__(self) -> None:
        _require("kind", self.kind, COMPARISON_KINDS)
        _require("test", self.test, ("", *TESTS))
        _require("role", self.role, ROLES)
        _require("correction", self.correction, CORRECTIONS)

    @property
    def family_name(self) -> str:
        return self.family or self.role.replace("_", " ")

    @property
    def inputs(self) -> list[str]:
        return [name for name in (self.score, *self.scores, self.baseline) if name]


class Curve(Part, frozen=True):
    """A line with one or two points for each item or, with `against`, a point for each of its answers."""

    before: str = ""
    after: str = ""
    against: str = ""
    split_by: str = ""

    @property
    def inputs(self) -> list[str]:
        return [name for name in (self.before, self.after, self.against) if name]


class Plan(Frozen, frozen=True):
    scores: list[Score] = []
    exclusion_rules: list[Rule] = []
    comparisons: list[Comparison] = []
    curves: list[Curve] = []
    label_rules: list[LabelRule] = []

    def score(self, key: str) -> Score | None:
        return next((score for score in self.scores if score.key == key), None)

    def behind(self, names: list[str]) -> list[Score]:
        """The scores among these names, and all the scores that they are made of."""
        found: dict[str, Score] = {}
        waiting = list(names)
        while waiting:
            if (score := self.score(waiting.pop())) and score.key not in found:
                found[score.key] = score
                waiting += score.inputs
        return list(found.values())

    def title_of(self, name: str) -> str:
        score = self.score(name)
        return score.title if score else name

    @property
    def rules(self) -> list[Rule]:
        """In the order applied. The unfinished and those excluded by hand are left out of every plan."""
        kinds = {rule.kind for rule in self.exclusion_rules}
        first = [] if "unfinished" in kinds else [Rule("unfinished", kind="unfinished")]
        last = [] if "manual" in kinds else [Rule("manual", kind="manual")]
        return [*first, *self.exclusion_rules, *last]
