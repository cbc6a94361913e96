"""The kinds of comparison, and a record for each statistical test.

To add a test, write its function in `analysis.results.runners` and its record here.
"""

from dataclasses import dataclass
from enum import Enum, auto

from analysis.spec.parts import Kind, by_name

_ONE_SCORE = ("score", "groups", "conditions", "baseline", "bound", "pairs_only")
COMPARISON_KINDS = by_name(
    Kind(name="groups", title="One score between groups", fields=_ONE_SCORE, required=("score",)),
    Kind(name="conditions", title="One score between conditions", fields=_ONE_SCORE, required=("score",)),
    Kind(
        name="scores",
        title="Several scores of the same people",
        fields=("scores", "groups", "conditions", "bound", "pairs_only"),
        required=("scores",),
    ),
    Kind(
        name="value",
        title="One score against a fixed value",
        fields=("score", "groups", "conditions", "value"),
        required=("score",),
    ),
    Kind(
        name="correlation",
        title="Correlation of two scores",
        fields=("scores", "groups", "conditions"),
        required=("scores",),
    ),
)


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
    run_pairs: str = ""
    # What a significant result says that the sides were, if not different. “to” joins it to a fixed value.
    claim: str = ""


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
            run=f"{_RUNNERS}:table_of_counts",
            suits=_ANY_SIDES,
            pairing=Pairing.INDEPENDENT,
            values=Values.CATEGORIES,
        ),
        StatisticalTest(
            name="fisher",
            title="Fisher's exact test",
            run=f"{_RUNNERS}:table_of_counts",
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
        ),
    )
}


def suitable_tests(kind: str) -> list[StatisticalTest]:
    """Return the tests that a kind of comparison may name, with the paired ones first."""
    suitable = [test for test in TESTS.values() if kind in test.suits]
    return sorted(suitable, key=lambda test: test.pairing.value)
