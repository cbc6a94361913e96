import pytest

from analysis.data.exclusions import exclude
from analysis.spec.parts import Rule
from surveys.models import Question
from surveys.participant.withdrawal import withdraw
from surveys.results.summaries import excluded_counts
from surveys.review.publishing import publish
from tests.analysis.data.helpers import NAN, scorer_of
from tests.analysis.helpers import CHECK, SCALE, answer, block, report_of, study_of

pytestmark = pytest.mark.django_db
CHECKS = block("main", {"gist": {**CHECK, "role": "comprehension", "required": False}}, "a b c")


@pytest.mark.parametrize(
    ("rule", "columns", "analyzed"),
    [
        ({"kind": "too_fast", "seconds": 60}, {"seconds": [59, 60, NAN]}, [False, True, True]),
        ({"kind": "returned"}, {"recruiter_status": ["RETURNED", "APPROVED", ""]}, [False, True, True]),
        ({"kind": "flagged"}, {"pastes": [1, 0, NAN], "focus_losses": [0, 3, NAN]}, [False, False, True]),
        (
            {"kind": "flagged", "flags": ["pastes"], "tolerance": 1},
            {"pastes": [2, 1, 0], "focus_losses": [0, 0, 9]},
            [False, True, True],
        ),
        ({"kind": "unfinished"}, {"exclusion_reason": ["A colleague", "", ""]}, [False, True, True]),
        ({"kind": "too_fast", "seconds": 60, "waived_groups": ["all"]}, {"seconds": 1}, [True] * 3),
    ],
)
def test_rules_on_what_was_recorded(rule, columns, analyzed):
    scorer = scorer_of([[1, 2, 3]] * 3, rules=[Rule("rule", **rule)], **columns)
    assert exclude(scorer).analyzed.tolist() == analyzed


def test_failed_checks_have_a_tolerance_and_a_blank_counts_as_failed():
    study = study_of(CHECKS, exclusion_rules=[{"key": "checks", "kind": "failed_checks", "tolerance": 1}])
    answer(
        study, "a_gist b_gist c_gist", [["left", "complete", *r] for r in ([1, 1, 2], [2, 2, 1], [2, "", 1])]
    )
    assert report_of(study).scores.analyzed.tolist() == [True, False, False]
    assert excluded_counts(study).finishers == {"left": 2, "right": 0}
    assert excluded_counts(study).with_places == {"left": 0, "right": 0}


def test_with_no_plan_only_finishers_are_analyzed_and_everyone_is_counted():
    study = study_of(CHECKS)
    statuses = ["complete", "complete", "incomplete", "screened_out", "failed_checks"]
    answer(study, "a_gist b_gist c_gist", [["left", status, 1, 1, 1] for status in statuses])
    withdraw(study.participants.first(), None)
    left = report_of(study).flow.iloc[0]
    assert (left.assigned, left.finished, left.excluded, left.analyzed) == (5, 1, 0, 1)
    assert (left.withdrawn, left.incomplete, left.screened_out, left.failed_checks) == (1, 1, 1, 1)


def test_the_unfinished_enter_only_when_the_plan_keeps_them_and_the_flow_says_so():
    rules = [
        {"key": "checks", "kind": "failed_checks"},
        {"key": "left", "kind": "unfinished", "keep_from_percent": 60},
    ]
    study = study_of(CHECKS, exclusion_rules=rules)
    rows = [[1, 1, ""], [1, "", ""], [2, "", ""]]
    answer(study, "a_gist b_gist c_gist", [["left", "incomplete", *row] for row in rows])
    report = report_of(study)
    assert report.scores.analyzed.tolist() == [True, False, False]
    assert report.exclusions[["rule", "other_rules"]].values.tolist() == [["left", ""], ["left", "checks"]]
    assert ["Kept although unfinished", "1", "0", "1"] in report.files["tables/flow.csv"][0].rows


def test_starting_afresh_leaves_the_earlier_version_out_and_names_it():
    study = study_of(block("about", {"trust": SCALE}))
    answer(study, "trust", [["left", "complete", 1]] * 3)
    publish(study, afresh=True)
    answer(study, "trust", [["left", "complete", 5]] * 2, start=3)
    report = report_of(study)
    assert report.descriptives["mean"][0] == 5
    assert "version 2 (n = 2)" in report.summary
    assert "afresh: version 1 (n = 3)" in report.summary


def test_a_speed_rule_says_whom_it_cannot_judge():
    study = study_of(CHECKS, exclusion_rules=[{"key": "fast", "kind": "too_fast", "seconds": 60}])
    answer(study, "a_gist seconds", [["left", "complete", 1, seconds] for seconds in (30, 90, "")])
    report = report_of(study)
    assert report.scores.analyzed.tolist() == [False, True, True]
    assert "cannot judge 1 analyzed participant," in report.notices[-1].text


def test_unequal_dropout_is_flagged():
    study = study_of(block("about", {"trust": SCALE}))
    rows = (
        [["left", "complete", 1]] * 20 + [["right", "complete", 1]] * 8 + [["right", "incomplete", ""]] * 12
    )
    answer(study, "trust", rows)
    assert "Unequal losses" in [notice.heading for notice in report_of(study).notices]


def test_pooling_versions_whose_answers_changed_is_flagged():
    study = study_of(block("about", {"trust": SCALE}))
    answer(study, "trust", [["left", "complete", 1]])
    Question.objects.update(options=["No", "Yes"])
    publish(study, pool=True)
    answer(study, "trust", [["left", "complete", 1]], start=1)
    notice = report_of(study).notices[0]
    assert (
        notice.grave and "leave out 1 answer that the newest version has no place for: trust" in notice.text
    )
