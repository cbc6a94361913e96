import textwrap

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from surveys.admin.frame import page_url
from tests.surveys.exporting.helpers import exported, picked
from tests.surveys.importing.helpers import TRUST, asking, block, with_blocks

pytestmark = pytest.mark.django_db
QUALTRICS = """
    Status,Finished,ResponseId,Q1
    Response Type,Finished,Response ID,How far do you trust it?
    IP Address,True,R_1,Low
    Spam,True,R_2,High
"""


@pytest.fixture
def upload(researcher_client, researcher):
    def send(study, text):
        study.editors.add(researcher)
        file = SimpleUploadedFile("theirs.csv", textwrap.dedent(text).lstrip().encode())
        return researcher_client.post(page_url(study, "data_import"), {"file": file}).url

    return send


def menu(page, label):
    """Return the name of the menu with this label."""
    html = page.content.decode()
    return html[html.index(f">{label}<") :].split('name="', 1)[1].split('"')[0]


@pytest.mark.parametrize("text", [QUALTRICS, "Finished,ResponseId\nTrue,R_1\n", "Who,trust\nx,1\n"])
def test_a_file_that_only_lacks_choices_opens_calmly_and_without_command_advice(
    researcher_client, upload, text
):
    page = researcher_client.get(upload(asking([TRUST]), text))
    assert "problem" not in page.context
    assert "--" not in page.context["to_do"][0]
    assert b'name="confirm"' not in page.content


def test_a_column_is_picked_and_a_status_is_read_otherwise(researcher_client, upload):
    study = asking([TRUST])
    address = upload(study, QUALTRICS)
    page = researcher_client.post(address, {"column-trust": "Q1"})
    assert page.context["rows"] == [["R_1", "all", "complete", "1 (Low)"]]
    researcher_client.post(
        address, {"column-trust": "Q1", menu(page, "Status (spam)"): "nothing", "confirm": "1"}
    )
    assert picked(exported(study), "participant trust") == [("R_1", "1"), ("R_2", "3")]


def test_the_layout_and_the_items_are_chosen_and_the_preview_shows_the_order(researcher_client, upload):
    study = with_blocks(block([TRUST], items="a b"))
    address = upload(study, "participant,text,position,trust,seconds\nx,one,2,1,4\nx,two,1,3,2.5\n")
    chosen = {menu(researcher_client.get(address), "Layout"): "trial", "column-item": "text"}
    page = researcher_client.post(address, chosen)
    assert "the item “one” is not in the study" in page.context["to_do"][0]
    chosen |= {menu(page, "“one” is the item"): "a", menu(page, "“two” is the item"): "b"}
    (row,) = researcher_client.post(address, chosen).context["rows"]
    assert row[3:] == ["b (2.5 s), a (4 s)", "1 (Low)", "3 (High)"]


def test_every_question_of_a_long_study_can_get_a_column(researcher_client, upload):
    study = asking([{**TRUST, "key": f"t{number}", "required": False} for number in range(100)])
    address = upload(study, "participant,last\nx,High\n")
    researcher_client.post(address, {"column-t99": "last", "confirm": "1"})
    assert picked(exported(study), "t99") == [("3",)]
