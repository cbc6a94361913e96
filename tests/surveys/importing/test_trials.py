"""Files with a row for each trial."""

import csv
import random
import re

import pytest
from django.core.management import call_command

from analysis.errors import InputError
from analysis.tables import File
from surveys.models import Study
from surveys.simulation.participants import store_simulated
from tests.analysis.helpers import report_of
from tests.csvfiles import rows_of
from tests.rig import ROOT
from tests.studies import published
from tests.surveys.exporting.helpers import TWO_GROUPS, exported, exported_bytes, import_file, picked
from tests.surveys.importing.helpers import ADULT, TRUST, block, with_blocks

SURE = {"key": "sure", "kind": "number", "text": "How sure?"}
TRIALS = """
    participant,item,position,trust,seconds
    x,a,3,Low,1.5
    x,b,1,Mid,2
    x,c,2,High,4
    y,c,1,Low,8
    y,a,3,Mid,16
"""


def test_each_persons_order_and_times_are_exported_and_a_missing_trial_leaves_its_gap(run_import):
    study = with_blocks(block([TRUST]))
    run_import(study, TRIALS)
    wide = [("x", "complete", "1", "2", "3"), ("y", "incomplete", "2", "", "1")]
    assert picked(exported(study), "participant status a_trust b_trust c_trust") == wide
    trials = [("b", "1", "2"), ("c", "2", "4"), ("a", "3", "1.5"), ("c", "1", "8"), ("a", "3", "16")]
    assert picked(exported(study, "trials"), "item item_position seconds") == trials
    assert picked(exported(study, "answers"), "item item_position seconds") == trials


@pytest.mark.parametrize("shuffle", [True, False])
def test_a_score_that_depends_on_order_follows_the_positions(run_import, tmp_path, shuffle):
    change = {"key": "step", "kind": "change", "question": "trust", "item": "c"}
    study = with_blocks(block([TRUST], shuffle=shuffle), scores=[change])
    run_import(study, "participant,item,position,trust\nx,a,1,1\nx,c,2,3\nx,b,3,3\n")
    call_command("analyze", study.slug, out=tmp_path / "results")
    assert [row["step"] for row in rows_of(tmp_path / "results" / "scores.csv")] == ["2"]


def test_the_order_of_the_rows_does_not_matter_beside_positions(run_import):
    header, *rows = TRIALS.split()
    random.Random(1).shuffle(rows)
    study, other = with_blocks(block([TRUST])), with_blocks(block([TRUST]), slug="other")
    run_import(study, TRIALS)
    run_import(other, "\n".join([header, *rows]))
    assert sorted(exported_bytes(study, "trials").split()) == sorted(exported_bytes(other, "trials").split())


@pytest.mark.parametrize(("second", "positions"), [("y,a,1\ny,b,1", "1212"), ("y,b,1\ny,a,1", "")])
def test_without_positions_the_rows_give_the_order_unless_they_are_sorted(run_import, second, positions):
    study = with_blocks(block([TRUST], items="a b"))
    run_import(study, f"participant,item,trust\nx,b,1\nx,a,1\n{second}")
    assert "".join(row["item_position"] for row in exported(study, "trials")) == positions


def test_a_time_for_a_trial_of_two_pages_is_not_given_to_either(run_import):
    study = with_blocks(block([TRUST], [SURE], items="a"))
    run_import(study, "participant,item,trust,sure,rt\nx,a,1,5,2500\n", "--map", "milliseconds=rt")
    assert picked(exported(study, "trials"), "trust sure seconds") == [("1", "5", "2.5")]
    assert picked(exported(study, "answers"), "seconds") == [("",), ("",)]


def test_an_answer_outside_items_may_repeat_on_every_row(run_import):
    study = with_blocks(
        {"key": "first", "stages": [{"key": "s", "questions": [ADULT]}]}, block([TRUST], items="a b")
    )
    run_import(study, "subject,adult,item,trust\nx,Yes,a,1\nx,Yes,b,2\ny,No,NA,NA\ny,NA,a,3\n")
    assert picked(exported(study), "adult a_trust b_trust") == [("1", "1", "2"), ("2", "3", "")]


@pytest.mark.parametrize(
    ("blocks", "options", "columns"),
    [
        (
            [block([{**TRUST, "key": "trust_before"}], [{**TRUST, "key": "trust_after"}], items="t1")],
            [],
            "t1_trust_before t1_trust_after",
        ),
        (
            [block([TRUST], items="u1", key="before"), block([TRUST], items="v1", key="after")],
            [],
            "u1_trust v1_trust",
        ),
        (
            [block([{**TRUST, "key": "alone"}], [{**TRUST, "key": "helped"}], items="t1")],
            ["--map", "alone=trust", "helped=trust", "--map-phase", "alone=before", "helped=after"],
            "t1_alone t1_helped",
        ),
    ],
)
def test_a_phase_tells_apart_the_rows_of_one_item(run_import, blocks, options, columns):
    study = with_blocks(*blocks)
    run_import(study, "participant,item,phase,trust\nx,i01,after,3\nx,i01,before,1\n", *options)
    assert picked(exported(study), columns) == [("1", "3")]


def test_items_are_mapped_or_left_out_on_request_and_never_shifted(run_import):
    study = with_blocks(block([TRUST], items="t1 t2"))
    from_zero = "participant,item,trust\nx,0,1\nx,1,2\n"
    with pytest.raises(InputError, match="line 2: the item “0” is not in the study"):
        run_import(study, from_zero)
    run_import(study, from_zero, "--map-item", "t1=0", "t2=1")
    text = "participant,item,trust\ny,warm1,1\ny,s01,3\n"
    assert "with their 1 answer: warm1" in run_import(study, text, "--map-item", "t*=s*", "--ignore-others")
    assert picked(exported(study), "t1_trust t2_trust") == [("1", "2"), ("3", "")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x,plain,a,2,2,plain", "line 3: the participant “x” has another “a_trust” on line 2"),
        ("x,rough,b,2,2,plain", "line 3: the participant “x” has another “group” on line 2"),
        ("x,plain,b,2,9,plain", "line 3: in “trust”, “9” is not among the options"),
        ("x,plain,,2,1,plain", "line 3: “trust” has an answer, but the item is missing"),
        ("x,plain,b,second,1,plain", "line 3: in the position, “second” is not a number"),
        ("x,plain,b,1,1,plain", "two items have the same position"),
        ("x,plain,b,2,1,rough", "line 3: the row's condition is “rough”, but the group “plain” has"),
        (",plain,b,2,1,plain", "line 3: the participant is missing"),
    ],
)
def test_a_bad_row_is_refused_with_its_own_line(run_import, row, cause):
    study = published(TWO_GROUPS)
    with pytest.raises(InputError, match=re.escape(cause)):
        run_import(study, f"participant,group,item,position,trust,condition\nx,plain,a,1,1,plain\n{row}\n")
    assert not study.participants.exists()


@pytest.mark.django_db
@pytest.mark.parametrize("part", ["trials", "answers"])
def test_our_own_long_exports_come_back_with_their_order_and_times(part):
    study, copy = published(TWO_GROUPS), published(TWO_GROUPS, slug="copy")
    store_simulated(study, study.current_version, 12, seed=1)
    import_file(copy, File(f"{part}.csv", exported_bytes(study, part, simulated=True)))
    names = "participant group item condition item_position shown_at submitted_at seconds"
    names += " gist trust" if part == "trials" else " column value"
    before = picked(exported(study, part, simulated=True), names)
    assert picked(exported(copy, part, simulated=True), names) == before != []


@pytest.mark.django_db
def test_the_physicians_trials_give_the_published_accuracies(real_data, tmp_path):
    folder = real_data / "physician-reliance"
    manual = (ROOT / "docs/how-to/reanalyze-a-published-study.md").read_text("utf-8")
    (tmp_path / "study.yaml").write_text(manual.split("```yaml")[1].split("```")[0], "utf-8")
    call_command("load_study", tmp_path / "study.yaml")
    columns = [
        "label=adequacy",
        *(f"attribute={name}" for name in ("backtranslation", "qe_label", "clinical_risk")),
    ]
    call_command(
        "import_stimuli", folder / "items.csv", "--collection", "d", "--languages", "en-zh", "--map", *columns
    )
    call_command("send_stimuli", "d", "--study", "physicians", "--block", "judging")
    call_command("import_responses", "physicians", folder / "long.csv")
    call_command("export", "physicians", "--out", tmp_path, "--only", "trials")
    with (tmp_path / "trials.csv").open(encoding="utf-8-sig") as file:
        trials = list(csv.DictReader(file))

    def means(measure):
        cells = [(group, f"{phase}_{measure}") for group in ("bt", "qe") for phase in ("unaided", "aided")]
        values = [
            [float(row[name]) for row in trials if row["group"] == g and row[name]] for g, name in cells
        ]
        return [sum(each) / len(each) for each in values]

    assert means("correct") == pytest.approx([0.562245, 0.554082, 0.571429, 0.613095], abs=1e-6)
    assert means("weighted") == pytest.approx([7.9388, 8.6939, 11.2619, 19.6429], abs=1e-4)

    tests = report_of(Study.objects.get()).tests.set_index(["sample", "key", "contrast"]).sort_index()
    anova = tests.loc["main", "accuracy_anova", "group × stage"]
    assert (anova.statistic**2, anova.df) == pytest.approx((2.982, 63), abs=1e-3)
    confidence = tests.loc["main", "confidence", "stage"]
    assert confidence.difference == pytest.approx(-2 * 0.2461, abs=2e-4)
    assert confidence.df == pytest.approx(65.52, rel=0.005)
    accuracy = tests.loc["over passages", "accuracy_anova", "group"]
    assert (accuracy.difference / 2, accuracy.statistic) == pytest.approx(
        (-0.0774, -0.0774 / 0.0976), rel=0.01
    )


def test_a_row_for_each_person_stays_so_beside_a_column_called_item(run_import):
    study = with_blocks(block([TRUST], items="a"))
    run_import(study, "id,subject,item,a_trust,seconds\nx,maths,pen,3,60\n")
    assert picked(exported(study, "participants"), "participant status seconds") == [("x", "complete", "60")]


def test_an_unknown_items_answer_never_goes_to_a_question_outside_items(run_import):
    study = with_blocks({"key": "first", "stages": [{"key": "s", "questions": [TRUST]}]}, block([TRUST]))
    with pytest.raises(InputError, match="line 3: the item “warm” is not in the study"):
        run_import(study, "participant,item,trust\nx,a,1\nx,warm,3\n")
