"""A task's measure works wherever a question does."""

import pytest
from msgspec import convert

from analysis.rehearsal.assumptions import Assumption, Settings
from analysis.rehearsal.generator import Generator
from analysis.rehearsal.pool import Pool
from analysis.spec.checks import check_plan
from analysis.spec.layout import layouts
from analysis.spec.plan import Plan
from surveys.results.choices import choices_in
from tests.analysis.helpers import answer, report_of
from tests.studies import example

pytestmark = pytest.mark.django_db
# For someone who is right on the first and the last of four items.
SCORES = {
    "answer": ({"question": "correct", "item": "p4"}, 1),
    "mean": ({"question": "correct"}, 0.5),
    "total": ({"question": "correct"}, 2),
    "correct": ({"questions": ["correct"]}, 50),
    "scale": ({"questions": ["correct"]}, 0.5),
    "sum": ({"add": ["p1_correct"], "subtract": ["p2_correct"]}, 1),
    "change": ({"question": "correct", "item": "p2"}, -1),
    "drop": ({"question": "correct", "item": "p2"}, 1),
    "recovery": ({"question": "correct", "item": "p3"}, 1),
}
PLAN = [{"key": f"by_{kind}", "kind": kind, **fields} for kind, (fields, _) in SCORES.items()]


def test_every_kind_of_score_and_a_rule_read_it():
    rule = {"key": "poor", "kind": "failed_checks", "questions": ["correct"], "tolerance": 2}
    study = example("quality-scores", scores=PLAN, exclusion_rules=[rule], comparisons=[], expectations=[])
    checks = " ".join(f"p{n}_{name}_check" for n in range(1, 5) for name in ("first", "second"))
    rows = [["no_cue", "complete", *picks, *[1] * 8] for picks in ([2, 0, 3, 2], [0, 0, 0, 2])]
    answer(study, f"p1_pick p2_pick p3_pick p4_pick {checks}", rows)
    scores = report_of(study).scores
    assert {kind: scores[f"by_{kind}"][0] for kind in SCORES} == {
        k: value for k, (_, value) in SCORES.items()
    }
    assert list(scores.analyzed) == [True, False]


def test_it_is_offered_checked_compared_and_rehearsed():
    design = example("quality-scores").current_version.design
    comparison = {"key": "c", "score": "correct", "groups": ["no_cue", "gold_scores"]}
    plan = convert({"comparisons": [comparison, {**comparison, "key": "m", "test": "mixed"}]}, Plan)
    found = layouts({1: design}, plan)
    assert list(check_plan(plan, found)) == []
    assert "correct" in dict(choices_in(plan, found)["values"]["From tasks and cues"])
    pool = Pool(Generator(design, plan, [Assumption("effect", -0.4, "correct", "no_cue")]), Settings())
    result = pool.truths()[0].result
    assert result.effect.value == pytest.approx(-0.4, abs=0.02)
