"""A record for each kind of comparison, and for each statistical test.

To add a test, write its function in `analysis.results.runners` and its record here.
"""

from dataclasses import dataclass
from enum import Enum, auto

from analysis.spec.parts import Comparison, Kind, by_name


class Compared(Enum):
    """What the sides of a comparison are."""

    GROUPS = auto()
    CONDITIONS = auto()
    SCORES = auto()


@dataclass(frozen=True, kw_only=True)
class Wording:
    """Templates for `str.format`. All may use {score}, {sides} and the fixed {value}."""

    # What is compared, in a description of the plan.
    planned: str
    # A finding. {negation} is “not ” or nothing, and {differed} says whether they “differed significantly”.
    found: str
    # In its place, a significant difference of {first} from {last}. {direction} is “higher” or “lower”.
    directed: str = ""
    # In its place, the finding of a test that has a {claim} of its own.
    claimed: str = ""
    # Between the sides' names, in a test's short name.
    joiner: str = " vs "


@dataclass(frozen=True, kw_only=True)
class ComparisonKind(Kind):
    sides: Compared
    wording: Wording
    # Whether it has one side, `Comparison.score`, which it tests against `Comparison.value`.
    against_value: bool = False
    # Whether it asks how two sides go together, and not whether they differ.
    is_correlation: bool = False
    # The test where a plan names none. Empty: the design picks it.
    usual_test: str = ""
    # In its place, where people are on only some of the sides, with several answers on a side.
    test_of_trials: str = ""

    @property
    def contrasts_sides(self) -> bool:
        """Whether it asks if its sides differ from each other."""
        return not self.against_value and not self.is_correlation


_ONE_SCORE = ("score", "groups", "conditions", "baseline", "bound", "pairs_only")
COMPARISON_KINDS = by_name(
    ComparisonKind(
        name="groups",
        title="One score between groups",
        fields=_ONE_SCORE,
        required=("score",),
        sides=Compared.GROUPS,
        wording=Wording(
            planned="{score} between groups {sides}",
            found="{score} {differed} between groups {sides}",
            directed="{score} was significantly {direction} in group {first} than in group {last}",
            claimed="{score} was {negation}{claim} in groups {sides}",
        ),
    ),
    ComparisonKind(
        name="conditions",
        title="One score between conditions",
        fields=_ONE_SCORE,
        required=("score",),
        sides=Compared.CONDITIONS,
        test_of_trials="mixed",
        wording=Wording(
            planned="{score} between conditions {sides}",
            found="{score} {differed} between conditions {sides}",
            directed="{score} was significantly {direction} in condition {first} than in condition {last}",
            claimed="{score} was {negation}{claim} in conditions {sides}",
        ),
    ),
    ComparisonKind(
        name="scores",
        title="Several scores of the same people",
        fields=("scores", "groups", "conditions", "bound", "pairs_only"),
        required=("scores",),
        sides=Compared.SCORES,
        wording=Wording(
            planned="{sides}",
            found="{sides} {differed}",
            directed="{first} was significantly {direction} than {last}",
            claimed="{sides} were {negation}{claim}",
        ),
    ),
    ComparisonKind(
        name="value",
        title="One score against a fixed value",
        fields=("score", "groups", "conditions", "value"),
        required=("score",),
        sides=Compared.SCORES,
        against_value=True,
        usual_test="one_sample",
        wording=Wording(
            planned="{score} against {value:g}",
            found="{sides} {differed} from {value:g}",
            directed="{sides} was significantly {direction} than {value:g}",
            claimed="{sides} was {negation}{claim} to {value:g}",
        ),
    ),
    ComparisonKind(
        name="correlation",
        title="Correlation of two scores",
        fields=("scores", "groups", "conditions"),
        required=("scores",),
        sides=Compared.SCORES,
        is_correlation=True,
        usual_test="pearson",
        wording=Wording(
            planned="{sides}", found="{sides} were {negation}significantly correlated", joiner=" with "
        ),
    ),
)


def kind_of(comparison: Comparison) -> ComparisonKind:
    return COMPARISON_KINDS[comparison.kind]


class Pairing(Enum):
    """Whom a test expects on the sides that it compares."""

    # The same people on every side. Those who lack a value on one side are left out.
    PAIRED = auto()
    # Other people on each side. If the design has the same, the report says that this was ignored.
    INDEPENDENT = auto()
    # Either: it pairs the values unless the design has other people on each side.
    AS_DESIGNED = auto()
    # Any mixture: it takes every trial, with its participant and item, instead of a value for each person.
    BY_TRIAL = auto()


class Values(Enum):
    """What a test takes the values for, which decides how the report describes each side."""

    # Described by mean and SD.
    AMOUNTS = auto()
    # Described by median.
    RANKS = auto()
    # Codes with no order, described by how often each occurs.
    CATEGORIES = auto()


@dataclass(frozen=True, kw_only=True)
class StatisticalTest:
    # As a study file gives it.
    name: str
    title: str
    # "module:function", which takes a `Case` and returns `BatchResults`. It is named rather than imported,
    # so that reading a plan loads no NumPy.
    run: str
    # The kinds of comparison that may name it.
    suits: tuple[str, ...]
    pairing: Pairing
    values: Values = Values.AMOUNTS
    needs_baseline: bool = False
    needs_bound: bool = False
    # If so, three or more sides get no overall test, only those of their pairs.
    two_sides_only: bool = False
    # The name of the test for each pair among three or more sides. Empty: this test.
    pair_test: str = ""
    # In place of `pair_test`: "module:function", which takes a `Case` and returns every pair's results.
    # If the same fit tests all the sides together, it may return that too.
    run_pairs: str = ""
    # What a significant result says that the sides were, if not different. “to” joins it to a fixed value.
    claim: str = ""
    # How every methods text says that it departs from taking one value per participant and condition.
    methods_exception: str = ""


_RUNNERS = "analysis.results.runners"
_REPEATED = ("conditions", "scores")
_ANY_SIDES = ("groups", "conditions", "scores")

# In the order that admin offers them.
TESTS = {
    test.name: test
    for test in (
        StatisticalTest(
            name="welch",
            title="Welch t-test",
            run=f"{_RUNNERS}:welch",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            two_sides_only=True,
        ),
        StatisticalTest(
            name="student",
            title="Student t-test",
            run=f"{_RUNNERS}:student",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            two_sides_only=True,
        ),
        StatisticalTest(
            name="paired",
            title="Paired t-test",
            run=f"{_RUNNERS}:paired",
            suits=_REPEATED,
            pairing=Pairing.PAIRED,
            two_sides_only=True,
        ),
        StatisticalTest(
            name="one_sample",
            title="One-sample t-test",
            run=f"{_RUNNERS}:one_sample",
            suits=("value",),
            pairing=Pairing.PAIRED,
        ),
        StatisticalTest(
            name="ancova",
            title="Baseline as covariate (ANCOVA)",
            run=f"{_RUNNERS}:ancova",
            suits=("groups", "conditions"),
            pairing=Pairing.INDEPENDENT,
            needs_baseline=True,
        ),
        StatisticalTest(
            name="welch_anova",
            title="Welch ANOVA",
            run=f"{_RUNNERS}:welch_anova",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            pair_test="welch",
        ),
        StatisticalTest(
            name="anova",
            title="One-way ANOVA",
            run=f"{_RUNNERS}:anova",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            pair_test="student",
        ),
        StatisticalTest(
            name="repeated_anova",
            title="Repeated-measures ANOVA",
            run=f"{_RUNNERS}:repeated_anova",
            suits=_REPEATED,
            pairing=Pairing.PAIRED,
            pair_test="paired",
        ),
        StatisticalTest(
            name="mann_whitney",
            title="Mann-Whitney U",
            run=f"{_RUNNERS}:mann_whitney",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            values=Values.RANKS,
            two_sides_only=True,
        ),
        StatisticalTest(
            name="wilcoxon",
            title="Wilcoxon signed-rank",
            run=f"{_RUNNERS}:wilcoxon",
            suits=(*_REPEATED, "value"),
            pairing=Pairing.PAIRED,
            values=Values.RANKS,
            two_sides_only=True,
        ),
        StatisticalTest(
            name="kruskal_wallis",
            title="Kruskal-Wallis, with Dunn's test",
            run=f"{_RUNNERS}:kruskal_wallis",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            values=Values.RANKS,
            run_pairs=f"{_RUNNERS}:dunn_pairs",
        ),
        StatisticalTest(
            name="friedman",
            title="Friedman",
            run=f"{_RUNNERS}:friedman",
            suits=_REPEATED,
            pairing=Pairing.PAIRED,
            values=Values.RANKS,
            pair_test="wilcoxon",
        ),
        StatisticalTest(
            name="chi_square",
            title="Chi-square",
            run=f"{_RUNNERS}:chi_square",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            values=Values.CATEGORIES,
        ),
        StatisticalTest(
            name="fisher",
            title="Fisher's exact test",
            run=f"{_RUNNERS}:fisher",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            values=Values.CATEGORIES,
        ),
        StatisticalTest(
            name="mcnemar",
            title="McNemar's exact test",
            run=f"{_RUNNERS}:mcnemar",
            suits=_REPEATED,
            pairing=Pairing.PAIRED,
            values=Values.CATEGORIES,
            two_sides_only=True,
        ),
        StatisticalTest(
            name="cochran",
            title="Cochran's Q, with McNemar's test",
            run=f"{_RUNNERS}:cochran",
            suits=_REPEATED,
            pairing=Pairing.PAIRED,
            values=Values.CATEGORIES,
            pair_test="mcnemar",
        ),
        StatisticalTest(
            name="pearson",
            title="Pearson correlation",
            run=f"{_RUNNERS}:pearson",
            suits=("correlation",),
            pairing=Pairing.PAIRED,
        ),
        StatisticalTest(
            name="spearman",
            title="Spearman correlation",
            run=f"{_RUNNERS}:spearman",
            suits=("correlation",),
            pairing=Pairing.PAIRED,
        ),
        StatisticalTest(
            name="equivalence",
            title="Equivalence (two one-sided tests)",
            run=f"{_RUNNERS}:equivalence",
            suits=_ANY_SIDES,
            pairing=Pairing.AS_DESIGNED,
            needs_bound=True,
            two_sides_only=True,
            claim="shown to be equivalent",
        ),
        StatisticalTest(
            name="mixed",
            title="Linear mixed model (participants and items)",
            run=f"{_RUNNERS}:mixed",
            suits=_ANY_SIDES,
            pairing=Pairing.BY_TRIAL,
            run_pairs=f"{_RUNNERS}:mixed_pairs",
            methods_exception=(
                "a mixed model takes every trial, with random intercepts for participants and items"
            ),
        ),
    )
}


def suitable_tests(kind: str) -> list[StatisticalTest]:
    """Return the tests that a kind of comparison may name, with the paired ones first."""
    suitable = [test for test in TESTS.values() if kind in test.suits]
    return sorted(suitable, key=lambda test: test.pairing.value)
