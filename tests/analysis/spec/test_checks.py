import pytest

from analysis.errors import InputError
from surveys.review.checks import review
from tests.analysis.helpers import CHECK, SCALE, block, study_of
from tests.studies import example

pytestmark = pytest.mark.django_db
QUESTIONS = {"trust": SCALE, "gist": CHECK, "why": {"kind": "text", "text": "Why?"}}


@pytest.mark.parametrize(
    ("section", "part", "message"),
    [
        ("scores", {"kind": "mean", "question": "trsut"}, "names “trsut”, which is neither"),
        ("scores", {"kind": "mean", "question": "warm"}, "outside practice"),
        ("scores", {"kind": "mean", "question": "why"}, "text and not numbers"),
        ("scores", {"kind": "mean", "question": "trust", "items": ["a", "z"]}, "the item “z”"),
        ("scores", {"kind": "answer", "question": "trust"}, "needs an item"),
        ("scores", {"kind": "drop", "question": "trust", "item": "a"}, "needs an item before “a”"),
        ("scores", {"kind": "correct", "questions": ["trust"]}, "not a question with an answer key"),
        ("exclusion_rules", {"kind": "failed_checks"}, "covers no check"),
        ("exclusion_rules", {"kind": "straight_lining"}, "fewer than 3 answers"),
        ("exclusion_rules", {"kind": "flagged", "flags": ["copy"]}, "the flag “copy”"),
        ("comparisons", {"kind": "groups", "score": "trust", "groups": ["left", "up"]}, "the group “up”"),
        ("comparisons", {"kind": "groups", "score": "trust", "groups": ["left"]}, "fewer than two"),
        ("comparisons", {"kind": "conditions", "score": "trust", "test": "paired"}, "needs the same people"),
        ("comparisons", {"kind": "groups", "score": "trust", "test": "ancova"}, "no baseline"),
        ("comparisons", {"kind": "groups", "score": "trust", "test": "equivalence"}, "needs a bound"),
        ("curves", {"before": "nothing"}, "names “nothing”"),
    ],
)
def test_a_plan_that_names_nothing_cannot_be_published(section, part, message):
    blocks = block("practice", {"warm": SCALE}, practice=True), block("main", QUESTIONS, "a b")
    with pytest.raises(InputError, match=message):
        study_of(*blocks, **{section: [{"key": "part", **part}]})


def test_an_exclusion_that_differs_by_group_is_a_warning_that_leads_to_its_rule():
    study = example()
    warned = [finding.fix_in for finding in review(study).warnings if "differs by group" in finding.message]
    assert warned == [study.exclusion_rules.get(key="wrong_gist_4")]
