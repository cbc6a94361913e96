import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.data.exclusions import exclude
from analysis.spec.parts import Rule, Score
from surveys.models import Question as DraftQuestion
from surveys.review.publishing import publish
from tests.analysis.data.helpers import NAN, scorer_of
from tests.analysis.helpers import CHECK, SCALE, answer, block, report_of, study_of


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"kind": "answer", "item": "b"}, [2, NAN]),
        ({"kind": "mean"}, [8 / 3, 3.5]),
        ({"kind": "mean", "items": ["a", "b"]}, [1.5, 4]),
        ({"kind": "total"}, [8, NAN]),
        ({"kind": "change", "item": "b"}, [1, NAN]),
        ({"kind": "drop", "item": "c"}, [-3, NAN]),
        ({"kind": "recovery", "item": "b"}, [3, NAN]),
    ],
)
def test_each_kind_of_score_and_what_a_missing_answer_does(settings, expected):
    scorer = scorer_of([[1, 2, 5], [4, NAN, 3]], Score("s", question="q", **settings))
    np.testing.assert_allclose(scorer.values("s"), expected)


def test_a_change_follows_the_order_that_each_participant_saw():
    change = Score("s", kind="change", question="q", item="b")
    scorer = scorer_of([[1, 2, 5]] * 4, change, shuffle=True, page_order=["0,1,2", "2,1,0", "1,0,2", ""])
    np.testing.assert_array_equal(scorer.values("s"), [1, -3, NAN, 1])


def test_a_score_of_one_item_can_be_taken_from_every_other():
    start = Score("start", question="q", item="a")
    gain = Score("gain", kind="sum", add=["q"], subtract=["start"])
    scorer = scorer_of([[1, 2, 5]], start, gain, Score("s", kind="total", question="gain", items=["b", "c"]))
    assert scorer.values("s") == [5]


def test_a_score_may_share_its_questions_name_and_a_circle_gives_nothing():
    circle = [Score("x", question="y"), Score("y", question="x")]
    scorer = scorer_of([[1, 2, 6]], Score("q", kind="total", question="q"), *circle)
    assert scorer.values("q") == [9]
    assert np.isnan(scorer.values("x")).all()


def test_any_numeric_column_of_an_item_can_be_scored():
    scorer = scorer_of([[1, 2, 5]], Score("s", kind="mean", question="edits"), a_edits=4, b_edits=8)
    assert scorer.values("s") == [6]


@given(st.lists(st.lists(st.sampled_from([1, 2, 3, NAN]), min_size=3, max_size=3), min_size=2, max_size=8))
def test_no_row_depends_on_another(rows):
    parts = Score("s", kind="drop", question="q", item="b"), Score("m", kind="mean", question="q")
    rules = [Rule("flat", kind="straight_lining")]
    together, alone = (scorer_of(some, *parts, rules=rules) for some in (rows, rows[:1]))
    for name in "sm":
        np.testing.assert_array_equal(together.values(name)[:1], alone.values(name))
    assert exclude(together).analyzed.tolist() == [not (a == b == c) for a, b, c in rows]


@pytest.mark.django_db
def test_percent_correct_uses_each_participants_own_key_and_skips_practice():
    blocks = block("warm", {"gist": CHECK}, "w", practice=True), block("main", {"gist": CHECK}, "a b")
    study = study_of(*blocks, scores=[{"key": "right", "kind": "correct"}])
    answer(study, "w_gist a_gist b_gist", [["left", "complete", 2, 1, 1]])
    DraftQuestion.objects.filter(stage__block__key="main").update(answer_key=[2])
    publish(study)
    answer(study, "w_gist a_gist b_gist", [["left", "complete", 1, 1, 1], ["right", "complete", 1, 2, 1]], 1)
    report = report_of(study)
    assert report.scores.right.tolist() == [100, 0, 50]
    assert "version 1 (n = 1) and version 2 (n = 2)" in report.summary


@pytest.mark.django_db
def test_a_scale_mirrors_reversed_questions_and_reports_alpha():
    questions = {"calm": SCALE, "wary": {**SCALE, "reverse_coded": True}}
    scale = {"key": "ease", "kind": "scale", "questions": ["calm", "wary"]}
    study = study_of(block("about", questions), scores=[scale])
    answer(study, "calm wary", [["left", "complete", *row] for row in ([1, 5], [3, 4], [5, 3])])
    report = report_of(study)
    assert report.scores.ease.tolist() == [1, 2.5, 4]
    # The variances are 4 and 1, and 9 for the sum: 2 × (1 − 5/9).
    assert "Cronbach's α = .89" in report.files["tables/scores.csv"][0].rows[0][0]
