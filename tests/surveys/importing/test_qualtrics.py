import pytest

from surveys.importing.summary import summary
from tests.csvfiles import rows_of
from tests.studies import EVERY_KIND, published
from tests.surveys.exporting.helpers import as_csv, exported, import_file, picked

pytestmark = pytest.mark.django_db


def asking(*questions):
    return published(
        EVERY_KIND, blocks=[{"key": "all", "stages": [{"key": "one", "questions": list(questions)}]}]
    )


def test_three_header_rows_previews_and_generated_responses_are_understood():
    study = asking({"key": "mood", "kind": "scale", "text": "Mood?", "options": ["Low", "High"]})
    header = ["Status", "IPAddress", "Duration (in seconds)", "Finished", "ResponseId", "Q1"]
    checked = import_file(
        study,
        as_csv(
            header,
            ["Response Type", "IP Address", "Duration (in seconds)", "Finished", "Response ID", "Mood?"],
            [f'{{"ImportId":"{name}"}}' for name in header],
            ["IP Address", "192.0.2.1", "61", "True", "R_1", "High"],
            ["Survey Preview", "", "3", "True", "R_2", ""],
            ["Survey Test", "", "1", "True", "R_3", "Low"],
            ["IP Address", "192.0.2.2", "5", "False", "R_4", ""],
        ),
    )
    assert picked(exported(study), "participant status mood") == [
        ("R_1", "complete", "2"),
        ("R_4", "incomplete", ""),
    ]
    assert picked(exported(study, "participants"), "seconds") == [("61",), ("5",)]
    assert picked(exported(study, simulated=True), "participant") == [("R_3",)]
    assert "Qualtrics previews left out: 1." in summary(checked)


def test_the_older_layout_has_its_names_in_the_second_row():
    study = asking({"key": "mood", "kind": "scale", "text": "Mood?", "options": ["Low", "High"]})
    rows = [
        ["V1", "V2", "V3", "Q7", ""],
        ["ResponseID", "Status", "Finished", "Well?", ""],
        ["R_1", 0, 1, 2, ""],
    ]
    import_file(
        study, as_csv(*rows), columns={"participant": "ResponseID", "status": "Finished", "mood": "Q7"}
    )
    assert picked(exported(study), "participant status mood") == [("R_1", "complete", "2")]


def test_a_real_export_with_commas_inside_its_labels(real_data):
    path = real_data / "survey-exports" / "qualtrics_current.csv"
    _, _, *given = rows_of(path)
    # Only a comma with no space after it separates two of this file's labels.
    chosen = [row["Q3"].replace(", ", "\0").split(",") for row in given]
    labels = sorted({label.replace("\0", ", ") for row in chosen for label in row if label})
    study = asking({"key": "used", "kind": "multiple", "text": "Used?", "options": labels, "required": False})
    import_file(study, path, columns={"used": "Q3"})
    rows = exported(study)
    assert (len(rows), sum(row["status"] == "complete" for row in rows)) == (54, 53)
    for code, label in enumerate(labels, 1):
        assert [row[f"used_{code}"] == "1" for row in rows] == [label in row["Q3"] for row in given]


def test_a_real_export_in_the_older_layout(real_data):
    question = {"kind": "scale", "text": "Rate it", "options": list("ABCD"), "codes": [10, 11, 12, 13]}
    study = asking({"key": "first", **question}, {"key": "second", **question})
    path = real_data / "survey-exports" / "qualtrics_legacy_two_header_rows.csv"
    import_file(study, path, columns={"first": "Q4_1", "second": "question_one (2)"})
    # Qualtrics generated every response in this file as a test.
    rows = exported(study, simulated=True)
    assert picked(rows[:3], "status first second") == [("complete", "12", n) for n in ("10", "10", "13")]
    assert len(rows) == 5


def test_its_progress_column_is_never_taken_for_a_question_of_that_name():
    study = asking({"key": "progress", "kind": "number", "text": "How far?", "required": False})
    import_file(study, as_csv(["Progress", "Finished", "ResponseId"], [100, "True", "R_1"]))
    assert picked(exported(study), "progress") == [("",)]
