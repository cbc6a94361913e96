"""What happens on the server while someone has a page open."""

from contextlib import contextmanager
from unittest import mock

import pytest
from django.db import OperationalError, connections

from surveys.models import Participant, Response
from tests.studies import EVERY_KIND, published
from tests.surveys.tasks.editor.helpers import STUDY, edited, exported

with_and_without_scripts = pytest.mark.parametrize("javascript", [True, False], ids=["scripts", "plain"])
FIRST_PAGE = {"mood": 1, "pet": 2, "tools_1": 1, "tools_2": 0, "tools_3": 1, "sure": 100}


@contextmanager
def database_down():
    """The live server connects for each request, and is refused. The test keeps its own connection."""
    refusal = OperationalError("connection refused")
    with mock.patch.object(type(connections["default"]), "get_new_connection", side_effect=refusal):
        yield


def answer_first_page(tab):
    tab.choose("High", "None", "App", "Friend")
    tab.type("100", into=".slider [type=text]")


def fail_to_send(tab, network):
    """With scripts the page stays and says so. Without them, another page holds the answers."""
    if tab.profile.javascript:
        tab.click(tab.button())
        tab.find("[data-when=unsent]")
    else:
        tab.press()
        tab.sees("Nothing you have entered is lost")
    assert network.answered("POST /p/")[-1].reply.status == 503


@with_and_without_scripts
def test_answers_outlast_a_database_outage(new_tab, network, javascript):
    tab = new_tab(javascript=javascript)
    tab.start(published(EVERY_KIND))
    answer_first_page(tab)
    with database_down():
        fail_to_send(tab, network)
        tab.assert_usable()
    assert not Response.objects.exists()
    tab.press()
    tab.sees("Age?")
    assert Response.objects.get().answers == FIRST_PAGE


def test_consent_outlasts_a_database_outage(tab):
    tab.open(published(EVERY_KIND).get_absolute_url())
    with database_down():
        tab.press("I agree")
        tab.press("Try again")
        assert tab.status == 503
    tab.press("Try again")
    tab.sees("Mood?")
    assert Participant.objects.count() == 1


def test_typing_and_its_events_outlast_a_reload_during_a_database_outage(tab, network, tmp_path):
    tab.start(edited())
    tab.type(" ne", into="textarea")
    with database_down():
        tab.type("gro")
        fail_to_send(tab, network)
        tab.reload()
        assert tab.status == 503
    tab.press("Try again")
    tab.holds("textarea", "El gato negro")
    tab.press()
    (trial,), _ = exported(tmp_path)
    assert Response.objects.get().answers == {"a_text": "El gato negro"}
    assert (trial["keystrokes"], trial["replayed"]) == ("6", "1")


@with_and_without_scripts
def test_someone_under_way_keeps_their_version_when_the_study_is_published_again(new_tab, javascript):
    tab = new_tab(javascript=javascript)
    tab.start(published(EVERY_KIND))
    answer_first_page(tab)
    study = published(EVERY_KIND.replace("[No, None, 007]", "[None, 007, No]").replace("Age?", "Years?"))
    tab.press()
    tab.sees("Age?")
    assert Response.objects.get().answers == FIRST_PAGE

    (newcomer := new_tab(javascript=javascript)).start(study)
    answer_first_page(newcomer)
    newcomer.press()
    newcomer.sees("Years?")
    stored = Response.objects.order_by("pk").values_list("participant__version__number", "answers")
    assert list(stored) == [(1, FIRST_PAGE), (2, FIRST_PAGE | {"pet": 1})]


def test_a_draft_outlasts_a_reload_after_the_study_is_published_again(tab):
    tab.start(edited())
    tab.type(" negro", into="textarea")
    published(STUDY.replace("text: El gato", "text: Un perro"))
    tab.reload()
    tab.holds("textarea", "El gato negro")
    tab.press()
    tab.holds("textarea", "El gato")
    assert Response.objects.get().answers == {"a_text": "El gato negro"}
