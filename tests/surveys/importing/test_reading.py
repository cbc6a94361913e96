import csv
import io

import pytest
from django.core.management import call_command

from analysis.tables import File, write_xlsx
from surveys.importing.summary import summary
from surveys.models import Tally
from surveys.review.publishing import publish
from tests.csvfiles import rows_of
from tests.studies import EVERY_KIND, draft, example, published
from tests.surveys.exporting.helpers import PILOT, TWO_GROUPS, as_csv, exported, import_file, picked

pytestmark = pytest.mark.django_db


def run(*arguments):
    printed = io.StringIO()
    call_command("import_responses", *map(str, arguments), stdout=printed)
    return printed.getvalue()


def test_importing_twice_adds_nobody_twice_and_changes_no_balance():
    study = example()
    assert "Would import 117" in run("trust-survey", PILOT, "--dry-run")
    assert "Imported 117 participants." in run("trust-survey", PILOT)
    assert "Imported 0 participants.\nAlready stored, and not added again: 117" in run("trust-survey", PILOT)
    assert (
        study.participants.filter(origin="imported", tally=None).count() == study.participants.count() == 117
    )
    assert not Tally.objects.filter(finished__gt=0).exists()


def test_a_recruiter_id_on_two_rows_is_pointed_out():
    rows = [["a", "x1", "1"], ["b", "x2", "1"], ["c", "x1", "0"]]
    checked = import_file(draft(EVERY_KIND), as_csv(["participant", "PROLIFIC_PID", "mood"], *rows))
    assert "The same recruiter ID is on lines 2 and 4." in " ".join(summary(checked))


def test_a_study_that_was_never_published_takes_rows_and_stays_closed():
    study = draft(EVERY_KIND)
    import_file(study, as_csv(["participant", "mood"], ["a", "1"]))
    study.refresh_from_db()
    assert study.state == "draft"
    assert picked(exported(study), "participant mood version") == [("a", "1", "1")]


def test_labels_are_read_in_any_case_and_as_each_group_saw_them():
    study = published(TWO_GROUPS)
    rows = [["a", "PLAIN", "Partial", " YES ", "rain", "2.0"], ["b", "Rough ", "FALSE", "no", "RAIN", "NA"]]
    import_file(study, as_csv(["Participant", "GROUP", "Status", "Uses", "B gist", "b_trust"], *rows))
    assert picked(exported(study), "group status uses b_gist b_trust") == [
        ("plain", "incomplete", "1", "1", "2"),
        ("rough", "incomplete", "0", "2", ""),
    ]


def test_a_label_that_looks_missing_or_numeric_is_still_the_label():
    study = published(EVERY_KIND)
    import_file(study, as_csv(["participant", "pet"], ["a", "None"], ["b", "007"], ["c", "NA"]))
    assert picked(exported(study), "pet") == [("2",), ("3",), ("",)]


@pytest.mark.parametrize(
    "cells",
    [
        {"tools": "App,Paper, bound", "liking": "Water, Tea, Coffee"},
        {"tools": "paper, bound; app", "liking": "3,1,2"},
        {
            "tools_1": "App",
            "tools_2": "TRUE",
            "tools_3": "",
            "liking_1": "2",
            "liking_2": "3",
            "liking_3": "1",
        },
    ],
)
def test_several_options_come_as_a_list_or_as_one_column_each(cells):
    study = published(EVERY_KIND)
    import_file(study, as_csv(["participant", *cells], ["a", *cells.values()]))
    names = "tools_1 tools_2 tools_3 liking_1 liking_2 liking_3"
    assert picked(exported(study), names) == [("1", "1", "0", "2", "3", "1")]


def test_excel_and_tsv_give_what_csv_gives(tmp_path):
    with PILOT.open() as file:
        header, *rows = csv.reader(file)
    numbers = [[*row[:3], *(float(cell) if cell else None for cell in row[3:])] for row in rows]
    write_xlsx(tmp_path / "pilot.xlsx", {"data": (header, numbers)})
    sources = [PILOT, tmp_path / "pilot.xlsx", File("pilot.tsv", PILOT.read_bytes().replace(b",", b"\t"))]
    studies = [example(slug=f"study-{number}") for number in range(3)]
    for study, source in zip(studies, sources, strict=True):
        import_file(study, source)
    assert exported(studies[0]) == exported(studies[1]) == exported(studies[2]) != []


def test_columns_and_groups_can_be_mapped_and_status_follows_from_the_answers(tmp_path):
    study = published(TWO_GROUPS)
    (tmp_path / "theirs.csv").write_text(
        "who,arm,Q1,G_a,G_b,T_a,T_b,notes\nx,1,No,1,2,3,1,late\ny,2.0,No,1,2,3,,\n"
    )
    columns = ["participant=who", "group=arm", "uses=Q1", "*_gist=G_*", "*_trust=T_*"]
    options = ["--map", *columns, "--map-group", "plain=1", "--map-group", "rough=2", "--ignore-others"]
    assert "Columns left out: notes." in run("two-groups", tmp_path / "theirs.csv", *options)
    assert picked(exported(study), "participant group status a_gist b_gist a_trust b_trust") == [
        ("x", "plain", "complete", "1", "2", "3", "1"),
        ("y", "rough", "incomplete", "1", "2", "3", ""),
    ]


def test_a_spare_column_is_named_when_every_answer_has_its_own():
    lines = [f"{line},remark" for line in PILOT.read_text().splitlines()]
    checked = import_file(example(), File("pilot.csv", "\n".join(lines).encode()))
    assert "Columns left out: remark." in summary(checked)


def test_one_group_can_be_given_for_the_whole_file():
    study = published(TWO_GROUPS)
    import_file(study, as_csv(["participant", "uses"], ["a", "0"]), group="rough")
    assert picked(exported(study), "group") == [("rough",)]


def test_rows_marked_simulated_stay_simulated():
    study = published(EVERY_KIND)
    import_file(study, as_csv(["participant", "mood", "origin"], ["a", "1", "simulated"], ["b", "1", "live"]))
    assert picked(exported(study), "participant origin") == [("b", "imported")]
    assert picked(exported(study, simulated=True), "participant origin") == [("a", "simulated")]


def test_rows_go_to_the_version_that_they_name_or_else_the_current_one():
    study = published(EVERY_KIND)
    publish(study, afresh=True)
    rows = [["a", "1", "1"], ["b", "1", ""], ["c", "1", "7"]]
    checked = import_file(study, as_csv(["participant", "mood", "version"], *rows))
    assert picked(exported(study), "version") == [("1",), ("2",), ("2",)]
    assert any("no version 7" in line for line in summary(checked))


def test_the_physicians_answers_import_by_pattern(real_data):
    def block(key, prefix):
        questions = [
            {"key": "ok", "kind": "choice", "text": "Adequate?", "options": ["Yes", "No"]},
            {"key": "sure", "kind": "scale", "text": "How sure?", "options": list("12345")},
        ]
        stages = [{"key": "judge", "questions": [{**q, "required": q["key"] == "ok"} for q in questions]}]
        return {
            "key": key,
            "stages": stages,
            "items": [{"key": f"{prefix}{n}", "passage": "one"} for n in range(1, 29)],
        }

    blocks, conditions = [block("unaided", "u"), block("aided", "a")], [{"key": "bt"}, {"key": "qe"}]
    study = draft(TWO_GROUPS, blocks=blocks, conditions=conditions)
    path = real_data / "physician-reliance" / "responses.csv"
    columns = {"u*_ok": "Baseline_*", "u*_sure": "Baseline_confidence_*"}
    columns |= {"a*_ok": "Experiment_*", "a*_sure": "Experiment_confidence_*"}
    import_file(study, path, columns=columns)
    given = rows_of(path)
    codes = {"Yes": "1", "No": "2"}
    assert picked(exported(study), "participant group u7_ok a28_ok a28_sure") == [
        (
            *(row["ResponseId"], row["Condition"].lower(), codes[row["Baseline_7"]]),
            *(codes[row["Experiment_28"]], row["Experiment_confidence_28"]),
        )
        for row in given
    ]


def test_a_recruiter_id_is_stored_apart_from_the_answers():
    study = published(EVERY_KIND)
    import_file(study, as_csv(["participant", "PROLIFIC_PID", "mood"], ["a", " 5f3c ", "1"]))
    assert study.participants.get().recruiter_id == "5f3c"
    assert "5f3c" not in str([exported(study, part) for part in ("wide", "participants", "answers")])
