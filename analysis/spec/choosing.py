"""What a comparison compares, and the test that suits it. Both follow from the design alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from analysis.spec.design import Level, Question
from analysis.spec.layout import EVERYTHING, Cell, Layout, group_keys
from analysis.spec.plan import TESTS, Comparison

PAIRED_TESTS = ("paired", "repeated_anova", "wilcoxon", "friedman", "mcnemar", "cochran")
TABLE_TESTS = ("chi_square", "fisher")
# These take codes for categories, and are described by counts.
COUNT_TESTS = (*TABLE_TESTS, "mcnemar", "cochran")
INDEPENDENT_TESTS = (
    "welch", "student", "ancova", "welch_anova", "anova", "mann_whitney", "kruskal_wallis", *TABLE_TESTS,
)  # fmt: skip
TESTS_BY_KIND = {
    "groups": (*INDEPENDENT_TESTS, "equivalence", "mixed"),
    "conditions": (*PAIRED_TESTS, *INDEPENDENT_TESTS, "equivalence", "mixed"),
    "scores": (
        *PAIRED_TESTS,
        *(test for test in INDEPENDENT_TESTS if test != "ancova"),
        "equivalence",
        "mixed",
    ),
    "value": ("one_sample", "wilcoxon"),
    "correlation": ("pearson", "spearman"),
}


@dataclass(frozen=True)
class Side:
    """One of the things compared: a score, in some groups and conditions (none means all)."""

    name: str
    score: str
    groups: tuple[str, ...]
    conditions: tuple[str, ...]

    def cells(self, layout: Layout) -> list[Cell]:
        scope = EVERYTHING.narrowed((), self.conditions)
        return layout.cells(self.score, scope) if layout.group.key in self.groups else []


class Setup:
    def __init__(self, comparison: Comparison, layouts: Sequence[Layout]) -> None:
        self.comparison, self.layouts = comparison, layouts
        self.sides = _sides(comparison, layouts)
        self._cells = [[side.cells(layout) for side in self.sides] for layout in layouts]

    def overlap(self, sides: Sequence[int]) -> str:
        """Whether each participant has one of these sides (independent), all (repeated), or neither holds."""
        counts = {sum(bool(cells[side]) for side in sides) for cells in self._cells} - {0}
        return "independent" if counts <= {1} else "repeated" if counts == {len(sides)} else "partly repeated"

    @cached_property
    def structure(self) -> str:
        return self.overlap(range(len(self.sides)))

    @cached_property
    def _single_answer(self) -> bool:
        scores = self.layouts[0].scores if self.layouts else {}
        plain = all(side.score not in scores or scores[side.score].kind == "answer" for side in self.sides)
        return plain and all(len(cells) <= 1 for sides in self._cells for cells in sides)

    @cached_property
    def categorical(self) -> bool:
        """Whether the value is one answer, in a column whose codes have no order."""
        questions = [cell.question for sides in self._cells for cells in sides for cell in cells]
        choices = bool(questions) and all(q and q.level.is_category for q in questions)
        return choices and self._single_answer

    @cached_property
    def _yes_or_no(self) -> bool:
        """One answer, with the same two codes on every side."""
        questions = (cell.question for sides in self._cells for cells in sides for cell in cells)
        code_sets = {_codes_of(question) for question in questions}
        return self._single_answer and [len(codes) for codes in code_sets] == [2]

    @cached_property
    def test(self) -> str:
        comparison, many = self.comparison, len(self.sides) > 2 and not self.comparison.pairs_only
        if comparison.test:
            return comparison.test
        if comparison.kind in ("value", "correlation"):
            return TESTS_BY_KIND[comparison.kind][0]
        if comparison.baseline:
            return "ancova"
        if self.structure == "independent":
            return "chi_square" if self.categorical else "welch_anova" if many else "welch"
        has_trials = any(len(cells) > 1 for sides in self._cells for cells in sides)
        if self.structure == "partly repeated" and has_trials and comparison.kind == "conditions":
            return "mixed"
        if self._yes_or_no:
            return "cochran" if many else "mcnemar"
        if self.categorical:
            return "friedman" if many else "wilcoxon"
        return "repeated_anova" if many else "paired"

    @cached_property
    def obstacle(self) -> str:
        """Why no data could answer this comparison, if none could."""
        comparison, test = self.comparison, self.test
        empty = [s.name for i, s in enumerate(self.sides) if not any(cells[i] for cells in self._cells)]
        baseline = not comparison.baseline or any(each.cells(comparison.baseline) for each in self.layouts)
        between = comparison.kind != "value" and self.structure == "independent"
        faults = [
            (empty, f"nobody is asked what it needs for {', '.join(empty)}"),
            (not baseline, f"nobody is asked what its baseline, {comparison.baseline}, needs"),
            (
                comparison.kind == "correlation" and len(self.sides) != 2,
                "a correlation needs exactly two scores",
            ),
            (comparison.kind != "value" and len(self.sides) < 2, "it has fewer than two things to compare"),
            (
                test not in TESTS_BY_KIND[comparison.kind],
                f"“{TESTS[test]}” does not suit this kind of comparison",
            ),
            (test in PAIRED_TESTS and between, f"“{TESTS[test]}” needs the same people on each side"),
            (test == "ancova" and not comparison.baseline, "it names no baseline to use as the covariate"),
            (test != "ancova" and comparison.baseline, f"“{TESTS[test]}” cannot use a baseline"),
            (
                comparison.baseline and not comparison.test and not between,
                "a baseline as covariate needs different people on each side",
            ),
        ]
        return next((message for faulty, message in faults if faulty), "")


def _sides(comparison: Comparison, layouts: Sequence[Layout]) -> list[Side]:
    score, conditions = comparison.score, tuple(dict.fromkeys(comparison.conditions))
    groups = tuple(dict.fromkeys(comparison.groups or group_keys(layouts)))
    match comparison.kind:
        case "groups":
            sides = [Side(group, score, (group,), conditions) for group in groups]
        case "conditions":
            found = (key for layout in layouts if layout.group.key in groups for key in layout.conditions)
            sides = [Side(key, score, groups, (key,)) for key in conditions or dict.fromkeys(found)]
        case "value":
            return [Side(score, score, groups, conditions)]
        case _:
            return [Side(name, name, groups, conditions) for name in dict.fromkeys(comparison.scores)]
    if comparison.groups if comparison.kind == "groups" else conditions:
        return sides
    return [side for side in sides if any(side.cells(layout) for layout in layouts)]


def _codes_of(question: Question | None) -> frozenset[int]:
    """Return the codes that a column of the question holds, or none where it holds ranks or amounts."""
    if question is None:
        return frozenset()
    if question.per_option:
        return frozenset((0, 1) if question.level == Level.BINARY else ())
    return frozenset(option.code for option in question.options)
