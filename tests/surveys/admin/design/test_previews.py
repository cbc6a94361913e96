"""The preview that every upload has, tried on items and questionnaires."""

import pytest

from stimuli.models import Translation
from surveys.admin.frame import page_url
from surveys.models import Block, Question
from tests.surveys.admin.pages import row, upload
from tests.workspace.saving.tabs import Tab

POLISH = "item,translation\n" + "".join(f"n{n},The dog is in the garden again.\n" for n in range(60))
CONFIRM = {"confirm": "yes"}


@pytest.fixture
def items(client, study):
    address = page_url(study, "item_import", row(study, Block, "translations").pk)
    return lambda table: Tab(client, upload(client, address, table), holding="upload")


@pytest.fixture
def questionnaire(client, study):
    return lambda table: Tab(
        client, upload(client, page_url(study, "questionnaire"), table), holding="upload"
    )


def menu(tab, setting):
    return next(name for name in tab.values if name.startswith(f"guess:{setting}:"))


def test_a_change_that_was_not_previewed_is_shown_before_it_is_stored(items):
    tab = items(f"{POLISH}last,Zażółć\n".encode("cp1250"))
    assert "Za¿ó³æ" in tab.page.text
    tab.send({menu(tab, "encoding"): "cp1250"} | CONFIRM)
    assert "Nothing was saved yet" in tab.page.text
    assert "Check these words: Zażółć." in tab.page.text
    assert not Translation.objects.filter(text__startswith="Za").exists()
    tab.save(CONFIRM)
    assert Translation.objects.get(text__startswith="Za").text == "Zażółć"


def test_the_rows_are_shown_as_they_will_be_stored(items):
    tab = items("Item\tnote\tTranslation\n77\tmine\t\"Hello.\"\n78\t\t'- Hello,' he said \n")
    assert tab.page.context["rows"] == [["t77", '"Hello."'], ["t78", "'- Hello,' he said"]]
    tab.save(CONFIRM)
    assert Translation.objects.filter(text__in=['"Hello."', "'- Hello,' he said"]).count() == 2


def test_an_unmatched_column_is_a_to_do_beside_the_files_own_rows(questionnaire):
    tab = questionnaire("Statement,Notes\nI trust it.,\nI check it.,mine\n")
    assert "Still to do" in tab.page.text
    assert "I check it." in tab.page.text
    assert "errornote" not in tab.page.text
    tab.send({"column-text": "Statement"})
    tab.save(CONFIRM)
    assert Question.objects.filter(text="I check it.").exists()


def test_menus_that_were_left_alone_follow_a_change_of_header(questionnaire):
    tab = questionnaire("text,name\nname,text\nrely,I trust it.\n")
    tab.send({menu(tab, "header"): "2"})
    assert tab.page.context["rows"] == [["rely", "I trust it.", "no", ""]]


def test_a_subscale_is_one_however_it_is_spelt(questionnaire, study):
    questionnaire("name,text,subscale\na,A,Self trust\nb,B,self trust\nc,C,SELF-TRUST\n").save(CONFIRM)
    assert study.scores.get(key="self_trust").questions == ["a", "b", "c"]
