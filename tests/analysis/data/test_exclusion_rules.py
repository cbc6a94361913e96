"""Exactly where each rule draws its line, and which answers it looks at."""

import pytest

from tests.analysis.helpers import CHECK, SCALE, answer, block, report_of, study_of

pytestmark = pytest.mark.django_db


def analyzed(question, rule, rows, status="complete"):
    """Each row holds one participant's answers to the question on items a to d."""
    study = study_of(block("main", {"q": question}, "a b c d"), exclusion_rules=[{"key": "rule", **rule}])
    answer(study, "a_q b_q c_q d_q", [["left", status, *row] for row in rows])
    return report_of(study).scores.analyzed.tolist()


def test_someone_unfinished_is_kept_from_exactly_the_share_named():
    rule = {"kind": "unfinished", "keep_from_percent": 50}
    assert analyzed(SCALE, rule, [[1, "", "", ""], [1, 2, "", ""]], "incomplete") == [False, True]


def test_only_checks_on_the_named_items_can_be_failed():
    rule = {"kind": "failed_checks", "items": ["a", "b"]}
    assert analyzed({**CHECK, "role": "attention"}, rule, [[1, 1, 2, 2], [1, 2, 1, 1]]) == [True, False]


def test_straight_lining_is_judged_on_the_named_items_alone():
    rule = {"kind": "straight_lining", "items": ["a", "b", "c"]}
    assert analyzed(SCALE, rule, [[3, 3, 3, 5], [3, 3, 4, 3]]) == [False, True]
