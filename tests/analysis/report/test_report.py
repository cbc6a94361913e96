import io
import shutil
from xml.etree import ElementTree

import pytest
from django.core.management import call_command

from analysis.errors import InputError
from analysis.report import Report, apa, html
from surveys.exporting.bundle import download, export
from surveys.review.publishing import publish
from surveys.review.rehearsing import simulate
from tests.analysis.helpers import SCALE, answer, answer_at_random, block, pilot, report_of, study_of
from tests.studies import EVERY_KIND, draft, example, published
from tests.surveys.exporting.helpers import TWO_GROUPS

pytestmark = pytest.mark.django_db
COMPARISON = {"key": "main", "kind": "groups", "score": "trust"}


def body(report):
    return html.body(report, lambda block, kind: "")


def headings(study):
    return [notice.heading for notice in report_of(study).notices]


def analyze(source, out, *options):
    call_command("analyze", source, "--out", out, *options, stdout=io.StringIO())
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*.*")}


def test_a_bundle_gives_the_same_files_as_its_study_with_no_database(tmp_path, django_assert_num_queries):
    change = {"key": "change", "kind": "change", "question": "trust", "item": "b"}
    study = published(TWO_GROUPS, scores=[change], comparisons=[{**COMPARISON, "score": "change"}])
    simulate(study, 40)
    export(study, tmp_path / "bundle", simulated=True)
    expected = analyze(study.slug, tmp_path / "study", "--simulated")
    with django_assert_num_queries(0):
        assert analyze(tmp_path / "bundle", tmp_path / "again") == expected
    for name, content in expected.items():
        if name.suffix in (".svg", ".html", ".tex", ".csv") and content.count(b"\n") > 1:
            assert b"simulated data" in content.lower(), name


def test_a_zipped_or_sorted_bundle_gives_the_same_results(tmp_path):
    study = pilot()
    study.participants.filter(code="P002").update(exclusion_reason="=A colleague")
    download(study, tmp_path, simulated=False).rename(tmp_path / "bundle.zip")
    shutil.unpack_archive(tmp_path / "bundle.zip", tmp_path / "sorted")
    header, *lines = (tmp_path / "sorted/participants.csv").read_text().splitlines()
    (tmp_path / "sorted/participants.csv").write_text("\n".join([header, *reversed(lines)]))
    expected = report_of(study)
    for source in ("bundle.zip", "sorted"):
        report = Report.from_bundle(tmp_path / source)
        assert "Imported from a file: 117." in report.methods[0].paragraphs[0]
        assert report.tests.equals(expected.tests)
        assert report.exclusions.equals(expected.exclusions)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("wide.csv", "p001,left", "p001,up", "line 3: version 1 has no group “up”"),
        ("wide.csv", "p001", "p000", "appears twice"),
        ("wide.csv", "complete,2", "complete,two", "must hold numbers"),
        ("participants.csv", "p001", "p009", "only one of wide.csv and participants.csv"),
        ("analysis.json", '"designs"', "designs", "analysis.json cannot be read"),
        ("analysis.json", '"student"', '"pupil"', "Unknown test “pupil”"),
    ],
)
def test_a_damaged_bundle_is_refused_with_the_cause(tmp_path, name, old, new, message):
    study = study_of(block("about", {"trust": SCALE}), comparisons=[{**COMPARISON, "test": "student"}])
    answer(study, "trust", [["left", "complete", 1], ["left", "complete", 2]])
    export(study, tmp_path)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        Report.from_bundle(tmp_path)


def test_with_nobody_every_comparison_is_not_estimable(tmp_path):
    study = example()
    analyze(study.slug, tmp_path)
    assert all(note.startswith("not estimable") for note in report_of(study).tests.note)
    assert report_of(draft(EVERY_KIND)).flow.assigned.tolist() == [0]


def test_a_study_with_no_plan_has_every_kind_of_question_described():
    study = published(EVERY_KIND)
    columns = "mood pet tools_1 tools_2 tools_3 sure age liking_1 liking_2 liking_3"
    rows = [[-1, 1, 1, 0, 1, 10, 20, 1, 2, 3], [1, 1, 1, 0, 0, 30, 40, 3, 2, 1]]
    answer(study, columns, [["all", "complete", *row] for row in rows])
    report = report_of(study)
    rows = {
        name: report.files[f"tables/answers-{name}.csv"][0].rows[0][1:4]
        for name in ("tools", "liking", "age")
    }
    assert rows == {
        "tools": ["100.0% (2)", "0.0% (0)", "50.0% (1)"],
        "liking": ["2.00 (1.41)", "2.00 (0.00)", "2.00 (1.41)"],
        "age": ["2", "30.00", "14.14"],
    }
    assert "The plan has no comparisons" in body(report)


def test_results_are_interim_until_the_target_is_met():
    study = study_of(block("about", {"trust": SCALE}), target_per_group=2)
    answer(study, "trust", [[group, "complete", 1] for group in ("left", "left", "right")])
    assert "right has 1 of 2" in report_of(study).notices[0].text
    answer(study, "trust", [["right", "complete", 1]], start=3)
    assert headings(study) == []


def test_a_changed_plan_is_reported_even_after_publishing_again():
    study = study_of(
        block("about", {"trust": SCALE}), comparisons=[COMPARISON, {**COMPARISON, "key": "other"}]
    )
    answer_at_random(study, "trust", "left right")
    study.comparisons.update(label="Only a new name")
    assert "Plan changed" not in headings(study)
    study.comparisons.filter(key="main").update(test="student")
    publish(study)
    report = report_of(study)
    [departure] = report.departures
    assert "Frozen: Welch t-test" in departure and "Now: Student t-test" in departure
    assert list(report.tests.note[:2]) == ["departs from the frozen plan", ""]


def test_labels_stay_text_in_pages_figures_and_files():
    label = r"=<b>$\x_1$ & 50%"
    question = {**SCALE, "options": [label, "中文", "c", "d", "e"]}
    study = study_of(block("main", {"trust": question}, "a b"), comparisons=[{**COMPARISON, "label": label}])
    answer_at_random(study, "a_trust b_trust", "left right")
    report = report_of(study)
    files = {path: block.render(kind) for path, (block, kind) in report.files.items() if kind != "png"}
    assert "<b>" not in body(report)
    assert label in ElementTree.fromstring(files["figures/answers-trust.svg"]).itertext()
    assert rb"=$<$b$>$\$\textbackslash{}x\_1\$ \& 50\%" in files["tables/tests-primary.tex"]
    assert f"\"'{label}".encode() in files["tables/tests-primary.csv"]


def test_numbers_are_written_in_apa_style():
    assert [apa.p_statement(p) for p in (0.0009, 0.0231, 1)] == ["p < .001", "p = .023", "p > .999"]
    assert [apa.number(value) for value in (-0.001, 0.125, -2.675)] == ["0.00", "0.13", "-2.68"]
    assert [apa.fraction(-0.5), apa.amount(0.00123)] == ["-.50", "0.0012"]


def test_answers_that_are_all_the_same_get_a_table_and_no_figure():
    study = study_of(block("main", {"trust": SCALE, "doubt": SCALE}, "a b"))
    rows = [["left", "complete", 1, 2, 3, 3], ["right", "complete", 4, 5, 3, 3]]
    answer(study, "a_trust b_trust a_doubt b_doubt", rows)
    files = report_of(study).files
    assert {"figures/answers-trust.svg", "tables/answers-doubt.csv"} <= files.keys()
    assert "figures/answers-doubt.svg" not in files


def test_an_item_is_described_only_for_the_groups_that_are_asked_it():
    groups = [{"key": key, "runs": [{"block": "main", "item_set": key}]} for key in "ab"]
    study = study_of(block("main", {"trust": SCALE}, "a1 a2 b1"), conditions="", groups=groups)
    rows = [["a", "complete", 1, 2, ""], ["b", "complete", "", "", 5]]
    answer(study, "a1_trust a2_trust b1_trust", rows)
    described = report_of(study).descriptives[["item", "group", "mean"]]
    assert described.values.tolist() == [["a1", "a", 1], ["a2", "a", 2], ["b1", "b", 5]]


def test_a_study_that_nobody_has_started_has_no_empty_tables_of_answers():
    assert [section.name for section in report_of(example()).sections] == [
        "participants",
        "comparisons",
        "plan",
    ]


def test_a_single_group_is_counted_in_one_column():
    study = study_of(block("about", {"trust": SCALE}), conditions="")
    answer(study, "trust", [["all", "complete", 1]])
    table, _ = report_of(study).files["tables/flow.csv"]
    assert (table.columns, table.rows[0]) == (["Step", "All"], ["Assigned", "1"])


def test_a_difference_that_is_not_one_of_means_is_named_under_its_table():
    comparison = {**COMPARISON, "test": "kruskal_wallis"}
    study = study_of(block("about", {"trust": SCALE}), conditions="a b c", comparisons=[comparison])
    answer_at_random(study, "trust", "a b c")
    table, _ = report_of(study).files["tables/tests-primary.csv"]
    assert "Dunn's test: the mean rank difference." in table.note
