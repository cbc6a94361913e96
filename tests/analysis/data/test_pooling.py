"""Rows that did not all meet the same study: other versions, and imports."""

import numpy as np
import pytest

from analysis.report import Report
from surveys.exporting.bundle import export
from tests.analysis.helpers import SCALE, answer, block, report_of, study_of

pytestmark = pytest.mark.django_db


def headings(report):
    return {notice.heading for notice in report.notices}


def pets(options, scores, text="Pet?"):
    """Cat is right in both questions, and leads to a follow-up of each."""
    cat = [options.index("Cat") + 1]
    asked = {"text": text, "options": options, "answer_key": cat}
    follow_up = {**SCALE, "shown_if_answers": cat, "answer_key": [1]}
    first = block("first", {"pet": {"kind": "choice", **asked}, "seen": {"kind": "multiple", **asked}})
    second = block("second", {f"after_{q}": {**follow_up, "shown_if_question": q} for q in ("pet", "seen")})
    return study_of(first, second, conditions="all", scores=scores)


def test_reordered_options_are_pooled_by_label_and_marked_by_their_own_key(tmp_path):
    scores = [
        {"key": "kind", "question": "pet"},
        {"key": "first_box", "question": "seen_1"},
        {"key": "right", "kind": "correct"},
    ]
    columns = "pet seen after_pet after_seen"
    rows = [["all", "complete", "Cat", "Cat", 1, 2], ["all", "complete", "Fish", "Dog,Fish", "", ""]]
    answer(pets(["Cat", "Dog", "Fish"], scores), columns, rows)
    study = pets(["Fish", "Bird", "Cat", "Dog"], scores)
    answer(study, columns, rows, start=2)
    export(study, tmp_path)
    for report in report_of(study), Report.from_bundle(tmp_path):
        found = report.scores[["kind", "first_box", "right"]].to_numpy().tolist()
        assert found == [[3, 0, 75], [1, 1, 0]] * 2
        assert "Answers recoded" in headings(report)
        assert "Option 1" not in report.html()


def test_a_reversed_scale_does_not_cancel_out():
    def version(options):
        return study_of(block("main", {"trust": {**SCALE, "options": options}}, "a1 a2"), conditions="all")

    rows = [["all", "complete", "High", "High"]]
    answer(version(["Low", "Middling", "High"]), "a1_trust a2_trust", rows)
    study = version(["High", "Middling", "Low"])
    assert report_of(study).curves["mean"].tolist() == [1, 1]
    answer(study, "a1_trust a2_trust", rows, start=1)
    assert report_of(study).curves["mean"].tolist() == [1, 1]
    assert "Versions differ" not in headings(report_of(study))


@pytest.mark.parametrize(
    ("options", "text", "counts"),
    [
        (["Dog", "Cat"], "Not a pet?", {"Dog": 1, "Cat": 2}),
        (["Hound", "Cat"], "Pet?", {"Hound": 0, "Cat": 2, "Dog": 1}),
        (["Cat", "Hound"], "Pet?", {"Cat": 2, "Hound": 0, "Dog": 1}),
    ],
)
def test_an_option_that_is_gone_is_a_category_of_its_own(options, text, counts):
    columns, rows = "pet seen after_pet after_seen", [["all", "complete", "Cat", "Cat", 1, 1]]
    answer(pets(["Cat", "Dog"], []), columns, [*rows, ["all", "complete", "Dog", "Dog", "", ""]])
    study = pets(options, [], text)
    answer(study, columns, rows, start=2)
    report = report_of(study)
    for question in ("pet", "seen"):
        found = report.distributions[report.distributions["question"] == question]
        assert dict(zip(found["label"], found["count"], strict=True)) == counts
    assert ("Answers left out" in headings(report)) == ("Hound" in options)
    # Each box is out of those who were offered it.
    assert dict(zip(found["label"], found["n"], strict=True))["Dog"] == (2 if "Hound" in options else 3)


def test_no_order_is_made_up_for_imported_answers_to_shuffled_items():
    scores = [
        {"key": "fixed_change", "kind": "change", "question": "fixed", "item": "a2"},
        {"key": "mixed_change", "kind": "change", "question": "mixed", "item": "b2"},
        {"key": "mixed_mean", "kind": "mean", "question": "mixed"},
    ]
    study = study_of(
        block("first", {"fixed": SCALE}, "a1 a2"),
        block("second", {"mixed": SCALE}, "b1 b2", shuffle_items=True),
        conditions="all",
        scores=scores,
    )
    answer(study, "a1_fixed a2_fixed b1_mixed b2_mixed", [["all", "complete", 1, 4, 2, 5]])
    report = report_of(study)
    np.testing.assert_array_equal(report.scores[[s["key"] for s in scores]], [[3, np.nan, 3.5]])
    assert report.curves.groupby("curve")["n"].sum().to_dict() == {"fixed": 2, "mixed": 0}
    assert "No item order" in headings(report)
    assert "seen, before the plan was frozen" in report.html()
