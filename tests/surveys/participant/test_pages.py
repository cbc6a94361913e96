import re
from unittest import mock

import pytest
from django.db import OperationalError, connection

from surveys.models import Participant, Response, Tally
from surveys.records import prepared, store
from tests.studies import EVERY_KIND, example, published
from tests.visitors import Visitor, at_once

pytestmark = pytest.mark.django_db
concurrent = pytest.mark.django_db(transaction=True)
SECOND_PAGE = {"q1": "40", "q3_1": "2", "q3_2": "3", "q3_3": "1"}


@pytest.fixture
def visitor():
    return Visitor(published(EVERY_KIND)).submit()


def clicks(visitor, *answer_sets):
    def click(answers):
        other = visitor.twin()
        return lambda: other.submit(**answers)

    return at_once([click(answers) for answers in answer_sets])


def test_every_kind_of_answer_is_stored_by_column(visitor):
    visitor.submit(q1="-1", q2="3", q3=["1", "3"], q4="0").submit(**SECOND_PAGE, q2="007\r\n=1+1")
    assert visitor.answers == {
        **{"mood": -1, "pet": 3, "tools_1": 1, "tools_2": 0, "tools_3": 1, "sure": 0},
        **{"age": 40, "remark": "007\n=1+1", "liking_1": 2, "liking_2": 3, "liking_3": 1},
    }
    assert visitor.participant.status == "complete"


def test_a_page_is_stored_with_its_times_and_flags(visitor):
    visitor.submit(q4="5", observed="2,3,1").submit(**SECOND_PAGE, observed="nonsense")
    first, second = Response.objects.order_by("position")
    participant = visitor.participant
    assert participant.consented_at == first.shown_at < first.submitted_at == second.shown_at
    assert second.submitted_at == participant.ended_at
    assert (first.pastes, first.focus_losses, first.text_altered) == (2, 3, True)
    assert (second.pastes, second.focus_losses, second.text_altered) == (None, None, None)


@pytest.mark.parametrize(
    "bad",
    [{"q1": ""}, {"q1": "17"}, {"q1": "nan"}, {"q1": "1e999"}, {"q1": "\0"}, {"q3_1": "3"}, {"q3_1": ""}],
)
def test_a_bad_answer_is_named_and_the_rest_are_kept(visitor, bad):
    visitor.submit(q4="5").submit(**{**SECOND_PAGE, "q2": "<b>mine</b> {item_number}\0", **bad})
    assert re.findall(r'<li><a href="#(q\d)">', visitor.html) == [next(iter(bad))[:2]]
    assert "&lt;b&gt;mine&lt;/b&gt; {item_number}" in visitor.html
    assert re.search(r'name="q3_2">.*?value="3" selected', visitor.html)
    assert Response.objects.count() == 1


@pytest.mark.parametrize("bad", [{"q4": ""}, {"q4": "101"}, {"q4": "0.5"}, {"q1": "2"}, {"q3": ["1", "9"]}])
def test_an_untouched_slider_or_an_answer_not_offered_is_refused(visitor, bad):
    visitor.submit(**{"q2": "2", "q4": "5", **bad})
    assert 'name="q2" value="2" checked' in visitor.html
    assert not Response.objects.exists()


@concurrent
def test_a_double_click_stores_one_answer_and_advances_one_page():
    visitor = Visitor(example()).submit().submit()
    results = clicks(visitor, *({"q2": str(code)} for code in range(1, 6)))
    assert {result.form.hidden["page"] for result in results} == {"2"}
    assert Response.objects.count() == 2


@concurrent
def test_a_double_click_on_the_last_page_counts_one_finisher(visitor):
    clicks(visitor.submit(q4="5"), *[SECOND_PAGE] * 4)
    assert Tally.objects.get().finished == 1


@pytest.mark.parametrize("position", ["1", "3", "", "x"])
def test_a_post_for_another_page_changes_and_reveals_nothing(position):
    visitor = Visitor(example()).submit().submit().submit(q2="5")
    before = visitor.answers, visitor.html
    assert (visitor.submit(page=position, q2="1", q3="1").answers, visitor.html) == before
    assert visitor.submit(page=position, q1="99").html == before[1]


def test_pages_are_never_cached_and_send_no_referrer(visitor):
    assert visitor.response["Cache-Control"] == "no-store"
    assert visitor.response["Referrer-Policy"] == "no-referrer"


def test_participants_take_the_short_lane(visitor):
    """Only the whole of Django's middleware adds this header."""
    assert "X-Frame-Options" not in visitor.response
    assert "X-Frame-Options" in visitor.client.get("/admin/login/")


def test_people_under_way_stay_on_their_version(visitor):
    published(EVERY_KIND.replace("Age?", "Height?").replace("key: age", "key: height"))
    assert "Age?" in visitor.submit(q4="5").html
    assert visitor.submit(**SECOND_PAGE).answers["age"] == 40


def test_a_failed_save_keeps_the_answers_for_another_try(visitor, monkeypatch):
    def fail(*arguments):
        raise OperationalError("the disk is full")

    with monkeypatch.context() as broken:
        broken.setattr(store, "save", fail)
        visitor.submit(q2="2", q4="77")
    assert visitor.response.status_code == 503
    assert not Response.objects.exists()
    assert visitor.submit().answers["sure"] == 77


def test_a_step_takes_three_round_trips(django_assert_max_num_queries):
    visitor = Visitor(example()).submit()
    # Django counts these statements only on SQLite, where saving a page takes two.
    statements = 4 if connection.vendor == "sqlite" else 0
    with (
        django_assert_max_num_queries(statements),
        mock.patch.object(prepared, "_run", wraps=prepared._run) as run,
    ):
        visitor.submit()
    assert run.call_count == 3
    assert Participant.objects.get().position == 1
