"""What a comparison compares, and the test that suits it. Both follow from the design alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from analysis.spec.askings import EVERYTHING, Cell
from analysis.spec.comparison_kinds import TESTS, Compared, Pairing, StatisticalTest, kind_of
from analysis.spec.design import Level, Question
from analysis.spec.layout import Layout, group_keys
from analysis.spec.parts import Comparison


@dataclass(frozen=True)
class Side:
    """One of the things compared: a score, in some groups and conditions (no conditions means all)."""

    name: str
    score: str
    groups: tuple[str, ...]
    conditions: tuple[str, ...]

    def cells(self, layout: Layout) -> list[Cell]:
        """Return the cells that give this side its value in one group, or none if the group is not on it."""
        if layout.group.key not in self.groups:
            return []
        return layout.cells(self.score, EVERYTHING.narrowed(conditions=self.conditions))


class Overlap(Enum):
    """On how many of a comparison's sides the design gives each participant a value."""

    INDEPENDENT = auto()  # on one
    REPEATED = auto()  # on all
    PARTLY_REPEATED = auto()


class Setup:
    """A comparison in a design: its sides, who is on them, and its test."""

    def __init__(self, comparison: Comparison, layouts: Sequence[Layout]) -> None:
        self.comparison, self.layouts = comparison, layouts
        self.kind = kind_of(comparison)
        self.sides = _sides(comparison, layouts)
        # For each layout, the cells of each side.
        self._cells = [[side.cells(layout) for side in self.sides] for layout in layouts]

    def overlap_of(self, sides: Sequence[int]) -> Overlap:
        """Return how the participants on some of the sides, given by index, overlap."""
        sides_per_group = {sum(1 for side in sides if cells[side]) for cells in self._cells} - {0}
        if sides_per_group <= {1}:
            return Overlap.INDEPENDENT
        if sides_per_group == {len(sides)}:
            return Overlap.REPEATED
        return Overlap.PARTLY_REPEATED

    def ignores_pairing(self, sides: Sequence[int]) -> bool:
        """Whether the test treats these sides as different people although some people are on several."""
        return self.test.pairing == Pairing.INDEPENDENT and self.overlap_of(sides) != Overlap.INDEPENDENT

    @cached_property
    def overlap(self) -> Overlap:
        return self.overlap_of(range(len(self.sides)))

    @cached_property
    def _questions(self) -> list[Question | None]:
        return [cell.question for sides in self._cells for cells in sides for cell in cells]

    @cached_property
    def _has_several_cells(self) -> bool:
        """Whether anyone's value on a side rests on more than one answer."""
        return any(len(cells) > 1 for sides in self._cells for cells in sides)

    @cached_property
    def _is_single_answer(self) -> bool:
        """Whether each value is one answer as it was given."""
        scores = self.layouts[0].scores if self.layouts else {}
        kinds = {scores[side.score].kind for side in self.sides if side.score in scores}
        return kinds <= {"answer"} and not self._has_several_cells

    @cached_property
    def is_categorical(self) -> bool:
        """Whether each value is one answer, in a column whose codes have no order."""
        if not self._questions or not self._is_single_answer:
            return False
        return all(question and question.level.is_category for question in self._questions)

    @cached_property
    def _is_yes_or_no(self) -> bool:
        """Whether each value is one answer, with the same two codes on every side."""
        code_sets = {_codes_of(question) for question in self._questions}
        return self._is_single_answer and len(code_sets) == 1 and len(code_sets.pop()) == 2

    @cached_property
    def test(self) -> StatisticalTest:
        """The test that the comparison names, or else the one that suits the design."""
        return TESTS[self.comparison.test or self._usual_test()]

    def _usual_test(self) -> str:
        comparison = self.comparison
        if self.kind.usual_test:
            return self.kind.usual_test
        if comparison.baseline:
            return "ancova"
        needs_overall_test = len(self.sides) > 2 and not comparison.pairs_only
        if self.overlap == Overlap.INDEPENDENT:
            if self.is_categorical:
                return "chi_square"
            return "welch_anova" if needs_overall_test else "welch"
        partly_repeated = self.overlap == Overlap.PARTLY_REPEATED
        if partly_repeated and self._has_several_cells and self.kind.test_of_trials:
            return self.kind.test_of_trials
        if self._is_yes_or_no:
            return "cochran" if needs_overall_test else "mcnemar"
        if self.is_categorical:
            return "friedman" if needs_overall_test else "wilcoxon"
        return "repeated_anova" if needs_overall_test else "paired"

    @cached_property
    def obstacle(self) -> str:
        """Why no data could answer this comparison. It is empty if some could."""
        return self._missing_from_design() or self._unsuitable_test()

    def _missing_from_design(self) -> str:
        baseline = self.comparison.baseline
        unasked = [
            side.name
            for index, side in enumerate(self.sides)
            if not any(cells[index] for cells in self._cells)
        ]
        if unasked:
            return f"nobody is asked what it needs for {', '.join(unasked)}"
        if baseline and not any(layout.cells(baseline) for layout in self.layouts):
            return f"nobody is asked what its baseline, {baseline}, needs"
        if self.kind.is_correlation and len(self.sides) != 2:
            return "a correlation needs exactly two scores"
        if self.kind.contrasts_sides and len(self.sides) < 2:
            return "it has fewer than two things to compare"
        return ""

    def _unsuitable_test(self) -> str:
        comparison, test = self.comparison, self.test
        is_between_people = self.kind.contrasts_sides and self.overlap == Overlap.INDEPENDENT
        if comparison.kind not in test.suits:
            return f"“{test.title}” does not suit this kind of comparison"
        if test.pairing == Pairing.PAIRED and is_between_people:
            return f"“{test.title}” needs the same people on each side"
        if test.needs_baseline and not comparison.baseline:
            return "it names no baseline to use as the covariate"
        if comparison.baseline and not test.needs_baseline:
            return f"“{test.title}” cannot use a baseline"
        if comparison.baseline and not comparison.test and not is_between_people:
            return "a baseline as covariate needs different people on each side"
        return ""


def _sides(comparison: Comparison, layouts: Sequence[Layout]) -> list[Side]:
    score, conditions = comparison.score, tuple(dict.fromkeys(comparison.conditions))
    groups = tuple(dict.fromkeys(comparison.groups or group_keys(layouts)))
    kind = kind_of(comparison)
    match kind.sides:
        case Compared.GROUPS:
            named = comparison.groups
            sides = [Side(group, score, (group,), conditions) for group in groups]
        case Compared.CONDITIONS:
            named = comparison.conditions
            met = (key for layout in layouts if layout.group.key in groups for key in layout.conditions)
            sides = [Side(key, score, groups, (key,)) for key in conditions or dict.fromkeys(met)]
        case Compared.SCORES:
            names = [score] if kind.against_value else comparison.scores
            return [Side(name, name, groups, conditions) for name in dict.fromkeys(names)]
    # A side that the plan names stays even if nobody is on it, so that the check can report it.
    if named:
        return sides
    return [side for side in sides if any(side.cells(layout) for layout in layouts)]


def _codes_of(question: Question | None) -> frozenset[int]:
    """Return the codes that a column of the question holds, or none where it holds ranks or amounts."""
    if question is None:
        return frozenset()
    if question.per_option:
        return frozenset((0, 1) if question.level == Level.BINARY else ())
    return frozenset(option.code for option in question.options)
