import pytest

from analysis.errors import InputError
from surveys.models import Participant
from tests.studies import EVERY_KIND, draft, published
from tests.surveys.exporting.helpers import TWO_GROUPS, as_csv, exported, import_file, picked

pytestmark = pytest.mark.django_db
GOOD = {
    "participant": "a", "group": "plain", "status": "complete",
    "uses": "1", "often": "3", "a_gist": "1", "a_trust": "2", "b_gist": "1", "b_trust": "3",
}  # fmt: skip


def table(*rows):
    return as_csv(list(rows[0]), *(row.values() for row in rows))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"group": "smooth"}, "the group “smooth” is unknown; the study has plain, rough"),
        ({"group": ""}, "the group is missing"),
        ({"status": "paid"}, "the status “paid” is unknown"),
        ({"a_trust": "4"}, "in “a_trust”, “4” is not among the options (1 = Little, 2 = Some, 3 = Much)"),
        ({"a_trust": "1.5"}, "“1.5” is not among the options"),
        ({"b_gist": "Snow"}, "“Snow” is not among the options"),
        ({"often": "daily"}, "“daily” is not a number"),
        ({"b_trust": ""}, "complete, but required answers are missing: b_trust"),
        ({"uses": "0"}, "“often” has an answer, but after the earlier answers it is not shown"),
        ({"status": "withdrawn"}, "withdrawn, but the row has answers"),
        ({"participant": "a"}, "the participant “a” is a duplicate of line 2"),
        ({"participant": " "}, "the participant is missing"),
        ({"participant": "x" * 101}, "over 100 characters"),
    ],
)
def test_one_bad_row_refuses_the_table_by_line_and_cause(change, cause):
    study = draft(TWO_GROUPS)
    with pytest.raises(InputError) as refusal:
        import_file(study, table(GOOD, {**GOOD, "participant": "b", **change}))
    assert "responses.csv:\n  line 3: " in str(refusal.value)
    assert cause in str(refusal.value)
    assert not Participant.objects.exists()
    assert not study.versions.exists()


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"age": "17"}, "below the minimum of 18"),
        ({"sure": "101"}, "above the maximum of 100"),
        ({"age": "inf"}, "not a number"),
        ({"tools": "App,Paper"}, "not among the options"),
        ({"tools_1": "2", "tools_2": "0", "tools_3": "0"}, "neither 1"),
        ({"tools_1": "1", "tools_2": "0"}, "but none for tools_3"),
        ({"liking": "Tea,Water"}, "each rank from 1 to 3 once"),
        ({"liking_1": "1", "liking_2": "1", "liking_3": "3"}, "each rank from 1 to 3 once"),
        ({"origin": "test"}, "the origin “test”"),
        ({"version": "new"}, "not the number of a version"),
        ({"seconds": "-3"}, "the seconds taken cannot be"),
    ],
)
def test_each_kind_of_cell_is_checked(cells, cause):
    with pytest.raises(InputError, match=cause):
        import_file(published(EVERY_KIND), table({"participant": "a", **cells}))


def test_one_cause_on_many_lines_is_listed_once():
    rows = [{**GOOD, "participant": f"p{number}", "group": "x"} for number in range(9)]
    with pytest.raises(InputError, match=r"line 2: .* \(also lines 3, 4, 5 and 5 more\)\.$"):
        import_file(published(TWO_GROUPS), table(*rows))


@pytest.mark.parametrize(("right", "wrong"), [("b_trust", "b_turst"), ("status", "staus"), ("often", "n")])
def test_a_misspelt_column_is_refused_and_not_dropped(right, wrong):
    row = {wrong if name == right else name: cell for name, cell in {**GOOD, "status": "incomplete"}.items()}
    with pytest.raises(InputError, match=f"“{wrong}” matches nothing") as refusal:
        import_file(published(TWO_GROUPS), table(row))
    assert right in str(refusal.value)


@pytest.mark.parametrize("second", ["a_trust", "A_Trust"])
def test_two_columns_for_one_answer_are_refused(second):
    with pytest.raises(InputError, match="two columns named “a_trust”"):
        import_file(published(TWO_GROUPS), as_csv([*GOOD, second], [*GOOD.values(), "1"]))


def test_an_answer_given_both_as_a_list_and_by_option_is_refused():
    with pytest.raises(InputError, match=r"“tools” both"):
        import_file(published(EVERY_KIND), table({"participant": "a", "tools": "App", "tools_3": "1"}))


@pytest.mark.parametrize("name", ["participant", "group"])
def test_a_missing_key_column_says_how_to_give_it(name):
    with pytest.raises(InputError, match=f"--map {name}=COLUMN"):
        import_file(published(TWO_GROUPS), table({key: GOOD[key] for key in GOOD if key != name}))


def test_an_answer_to_a_question_that_the_group_never_gets_is_refused():
    groups = [
        {"key": "short", "runs": [{"block": "before"}]},
        {"key": "plain", "runs": [{"block": "before"}, {"block": "reading", "condition": "plain"}]},
        {"key": "rough", "runs": [{"block": "before"}, {"block": "reading", "condition": "rough"}]},
    ]
    with pytest.raises(InputError, match="“a_gist” has an answer, but this group is not asked"):
        import_file(published(TWO_GROUPS, groups=groups), table({**GOOD, "group": "short"}))


def test_a_stored_participant_with_other_answers_refuses_the_new_rows_too():
    study = published(TWO_GROUPS)
    import_file(study, table(GOOD))
    with pytest.raises(InputError, match=r"line 3: .*“a” is already stored, with a different “b_trust”"):
        import_file(study, table({**GOOD, "participant": "new"}, {**GOOD, "b_trust": "1"}))
    assert picked(exported(study), "participant b_trust") == [("a", "3")]


def test_a_number_that_is_a_code_and_another_options_label_needs_a_choice():
    study = published(EVERY_KIND.replace("[No, None, 007]", '["0", "1", "2"]'))
    with pytest.raises(InputError, match="--values codes or --values labels"):
        import_file(study, table({"participant": "a", "pet": "1"}))
    import_file(study, table({"participant": "a", "pet": "1"}), values="labels")
    import_file(study, table({"participant": "b", "pet": "1"}), values="codes")
    import_file(study, table({"participant": "c", "pet": "1", "version": "1", "origin": "live"}))
    assert picked(exported(study), "pet") == [("2",), ("1",), ("1",)]
