"""Text typed under “Other”, as each tool exports it."""

import pytest

from analysis.errors import ChoiceNeeded, InputError
from tests.surveys.exporting.helpers import exported, picked
from tests.surveys.importing.helpers import asking

TOOL = {
    "key": "tool",
    "kind": "choice",
    "text": "Which?",
    "options": ["Paper", "An app", "Other (say which)"],
}
USES = {
    "key": "uses",
    "kind": "multiple",
    "text": "What for?",
    "options": ["Work, mostly", "Travel", "Other"],
}
FOLLOW_UPS = [
    {"key": f"{key}_text", "kind": "text", "text": text, "shown_if_question": key, "shown_if_answers": [3]}
    for key, text in [("tool", "Name it."), ("uses", "Say more.")]
]
MICROSOFT = "ID,Start time,Completion time,Which?,What for?"


@pytest.mark.parametrize(
    "text",
    [
        """
        Timestamp,Which?,What for?
        9:05,2,"Work, mostly, cats, dogs"
        9:05,Paper,Travel
        9:05,An app,None
        """,
        f"""
        {MICROSOFT}
        1,x,x,2,"cats, dogs;Work, mostly;"
        2,x,x,Paper,Travel;
        3,x,x,An app,None;
        """,
        """
        id,lastpage,tool,tool[other],uses[SQ001],uses[SQ002],uses[other]
        1,2,-oth-,2,Y,,"cats, dogs"
        2,2,A1,,,Y,
        3,2,A2,,,,None
        """,
        """
        id,lastpage,Which?,Which? [Otro],"What for? [Work, mostly]",What for? [Travel],What for? [Otro]
        1,2,Otro,2,Sí,No,"cats, dogs"
        2,2,Paper,,No,Sí,
        3,2,An app,,No,No,None
        """,
        """
        ResponseId,Finished,tool,tool_3_TEXT,uses,uses_3_TEXT
        1,True,Other (say which),2,"Work, mostly,Other","cats, dogs"
        2,True,Paper,,Travel,
        3,True,An app,,Other,None
        """,
    ],
)
def test_the_option_is_chosen_and_its_follow_up_gets_the_text(run_import, text):
    study = asking([TOOL, USES], FOLLOW_UPS)
    run_import(study, text)
    assert picked(exported(study), "status tool tool_text uses_1 uses_2 uses_3 uses_text") == [
        ("complete", "3", "2", "1", "0", "1", "cats, dogs"),
        ("complete", "1", "", "0", "1", "0", ""),
        ("complete", "2", "", "0", "0", "1", "None"),
    ]


def test_text_that_no_question_keeps_is_said_to_be_left_out(run_import):
    study = asking([TOOL])
    printed = run_import(study, "Timestamp,Which?\n9:05,A friend\n9:05,Paper\n")
    assert picked(exported(study), "tool") == [("3",), ("1",)]
    assert "What was typed under “Other (say which)” in “Which?” is left out." in printed
    assert "They are “A friend”." in printed


@pytest.mark.parametrize("cells", ["An application\n9:05,Paper", "Software\n9:05,Software\n9:05,Paper"])
def test_an_option_that_the_form_words_otherwise_is_not_taken_for_typed_text(run_import, cells):
    study, text = asking([TOOL]), f"Timestamp,Which?\n9:05,{cells}\n"
    with pytest.raises(ChoiceNeeded, match="Nobody chose “An app”"):
        run_import(study, text)
    with pytest.raises(InputError, match="is not among the options"):
        run_import(study, text, "--other-answers", "refused")
    run_import(study, text, "--map-answer", "2=An application", "2=Software")
    assert exported(study)[0]["tool"] == "2"


def test_limesurveys_ordinary_option_called_other_is_a_tick(run_import):
    study = asking([USES])
    header = 'Response ID,Last page,"What for? [Work, mostly]",What for? [Travel],What for? [Other]'
    run_import(study, f"{header}\n1,1,Yes,No,No\n2,1,No,No,Yes\n")
    assert picked(exported(study), "uses_1 uses_3") == [("1", "0"), ("0", "1")]
