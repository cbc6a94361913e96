import random
import re

import pytest
from django.http import QueryDict

from analysis.errors import InputError
from analysis.tables import Table
from workspace.matching import Matching, TableField, match_columns, parse_choices
from workspace.picker import ColumnPicker

FIELDS = [
    TableField("person", synonyms=("id", "age"), required=True, shares=True),
    TableField("age"),
    TableField("t1_trust"),
    TableField("t2_trust"),
    TableField("ratings", pattern=re.compile(r"judge \d").match, repeatable=True),
]


def table(*columns):
    return Table("t.csv", list(columns), [], [])


def test_names_win_over_synonyms_and_patterns_take_what_is_left():
    matching = match_columns(table("AGE", "judge 2", "T1 Trust", "note", "judge 1"), FIELDS)
    assert matching.columns == {"age": ["AGE"], "t1_trust": ["T1 Trust"], "ratings": ["judge 2", "judge 1"]}
    assert (matching.unused(), matching.missing()) == (["note"], ["person"])


def test_a_plain_choice_overrides_a_star_and_an_empty_one_stops_the_guess():
    matching = Matching(table("Trust_1", "Trust_2", "other", "age", "r1", "r2"), FIELDS)
    matching.choose({"T2 trust": ["other"], "t*_trust": ["trust_*"], "age": [], "ratings": ["r*"]})
    matching.match_names()
    assert matching.columns == {
        "t1_trust": ["Trust_1"],
        "t2_trust": ["other"],
        "age": [],
        "ratings": ["r1", "r2"],
        "person": ["age"],
    }


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"persn": ["first"]}, "no field “persn”. Is it “person”?"),
        ({"age": ["frst"]}, "no column “frst”. Is it “first”? It has: first, second."),
        ({"age": ["*s*"]}, "Only one column can be the age, but first and second are."),
        ({"age": ["first"], "t1_trust": ["first"]}, "“first” is chosen for both age and t1_trust"),
        ({"t*_trust": ["first"]}, "Put a * in both"),
    ],
)
def test_an_impossible_choice_is_explained(chosen, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Matching(table("first", "second"), FIELDS).choose(chosen)


def test_options_may_repeat_a_field_or_leave_it_empty():
    assert parse_choices(["Ratings=a", "ratings= b", "age="], FIELDS) == {"ratings": ["a", "b"], "age": []}


def test_an_emptied_list_differs_from_one_that_was_never_shown():
    guess = match_columns(table("id", "judge 1"), FIELDS)
    assert ColumnPicker(QueryDict(), guess).chosen()["ratings"] == ["judge 1"]
    seen = ColumnPicker(QueryDict(), guess)["-seen"].value()
    assert ColumnPicker(QueryDict(f"column--seen={seen}"), guess).chosen()["ratings"] == []
    with pytest.raises(InputError, match="lacks a column"):
        ColumnPicker(QueryDict("column-age=absent"), guess).chosen()


def test_every_column_is_used_once_or_reported_and_an_untouched_picker_changes_nothing():
    rng = random.Random(1)
    names = ["person", "Person", "ID", "age", "T1-trust", "t2 trust", "judge 1", "judge 2", "x", "y"]
    for _ in range(100):
        columns = rng.sample(names, rng.randint(1, len(names)))
        guess = match_columns(table(*columns), FIELDS)
        used = [column for each in guess.columns.values() for column in each]
        assert sorted(used + guess.unused()) == sorted(columns)
        picked = ColumnPicker(QueryDict(), guess).matching()
        assert {name: each for name, each in picked.columns.items() if each} == guess.columns


def test_picks_are_kept_while_other_fields_are_shown():
    guess = match_columns(table("a", "b"), [TableField(f"f{number}") for number in range(150)])
    picker = ColumnPicker(QueryDict("column-f3=a&column--page=2"), guess)
    assert [menu.name for menu in picker.usual_menus()] == [f"f{number}" for number in range(120, 150)]
    assert picker.picks_elsewhere() == [("column-f3", "a")]
