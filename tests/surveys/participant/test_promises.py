"""What the consent text promises: withdrawal from any browser, at no cost, and one record a person."""

import pytest

from surveys.models import LogEntry, Participant, Response, Study
from surveys.review.publishing import publish
from tests.studies import published
from tests.surveys.participant.studies import DEBRIEF, PAID
from tests.visitors import Visitor, at_once

pytestmark = pytest.mark.django_db
LINK, WITH_ID = "/s/paid/", "?PROLIFIC_PID=4711&SESSION_ID=s9"
NOTHING_STORED = "Nothing about you has been stored"


def answer_two_pages(visitor):
    return visitor.submit().submit(q1="30").submit(q1="my secret")


def finished(study, query=""):
    return answer_two_pages(Visitor(study, query)).submit(q1="5")


def withdraw(visitor):
    return visitor.open(f"{visitor.url}withdraw/").submit()


def test_declining_before_starting_stores_nothing():
    assert NOTHING_STORED in Visitor(published(PAID), WITH_ID).press("I do not want").html
    assert not Participant.objects.exists()


@pytest.mark.parametrize("query", ["", WITH_ID])
@pytest.mark.parametrize("has_cookies", [True, False])
def test_going_back_to_decline_withdraws(query, has_cookies):
    visitor = Visitor(published(PAID), query)
    went_back = visitor.new_tab() if has_cookies else visitor.twin()
    answer_two_pages(visitor)
    for tab in (went_back.new_tab(), went_back):
        assert "You have withdrawn" in tab.press("I do not want").html
    assert (Participant.objects.get().status, Response.objects.count()) == ("withdrawn", 0)


def test_declining_on_a_reloaded_consent_page_withdraws():
    visitor = answer_two_pages(Visitor(published(PAID)))
    assert "You have withdrawn" in visitor.open(LINK).press("I do not want").html
    assert not Response.objects.exists()


def test_an_earlier_page_of_declining_neither_lies_nor_erases():
    visitor = Visitor(published(PAID)).press("I do not want")
    declined = visitor.url
    answer_two_pages(visitor.open(LINK))
    assert "This erases all your answers" in visitor.open(declined).html
    assert Response.objects.count() == 2


def test_a_finisher_who_declines_is_asked_first():
    visitor = finished(published(PAID))
    assert "This erases all your answers" in visitor.open(LINK).press("I do not want").html
    assert Response.objects.count() == 3


def test_declining_with_another_id_leaves_the_browsers_first_person_alone():
    visitor = answer_two_pages(Visitor(published(PAID), WITH_ID))
    assert NOTHING_STORED in visitor.open(f"{LINK}?PROLIFIC_PID=other").press("I do not want").html
    assert Response.objects.count() == 2


def test_declining_with_the_id_alone_explains_and_erases_nothing():
    study = published(PAID)
    other_browser = Visitor(study, WITH_ID)
    answer_two_pages(Visitor(study, WITH_ID))
    page = other_browser.press("I do not want").html
    assert "Ask for my answers to be erased" in page and NOTHING_STORED not in page
    assert Response.objects.count() == 2


@pytest.mark.parametrize("has_finished", [False, True])
def test_the_id_alone_can_ask_to_withdraw_which_shows_and_erases_nothing(has_finished):
    study = published(PAID)
    first = finished(study, WITH_ID) if has_finished else answer_two_pages(Visitor(study, WITH_ID))
    answers, second = first.answers, Visitor(study, WITH_ID)
    assert 'href="erasure-request/"' in second.html
    second.open(f"{second.url}erasure-request/")
    assert "the browser in which you started" in second.html and "lab@example.org" in second.html
    assert not LogEntry.objects.exists()
    for tab in (second.new_tab(), second):
        page = tab.press("Ask for my answers").html
        assert "Your request is with the researchers" in page
        assert "my secret" not in page and first.participant.token not in page
    assert first.answers == answers
    assert LogEntry.objects.get().action == "Asked to withdraw, by recruiter ID"


def test_a_finisher_who_withdraws_keeps_their_bonus_code_and_credit_link():
    study = published(PAID)
    visitor = withdraw(finished(study, WITH_ID))
    for page in (visitor.html, visitor.open(visitor.url).html, Visitor(study, WITH_ID).html):
        assert "You have withdrawn" in page and "Your bonus is 0.50." in page
        assert "DONE77" in page and "survey_code=4711" in page and "Collect your voucher" in page
    assert not Response.objects.exists()


def test_someone_screened_out_who_withdraws_keeps_that_code_and_only_what_its_address_needs():
    visitor = withdraw(Visitor(published(PAID), WITH_ID).submit().submit(q1="17"))
    page = visitor.open(visitor.url).html
    assert "OUT88" in page and "out?s=s9" in page
    assert "LEFT99" not in page and "DONE77" not in page
    assert "4711" not in str(Participant.objects.values_list("pay_claim", "recruiter_id").get())


def test_the_way_back_of_someone_who_withdraws_halfway_survives_a_reload():
    visitor = withdraw(answer_two_pages(Visitor(published(PAID), WITH_ID)))
    page = visitor.open(visitor.url).html
    assert "LEFT99" in page and "left?id=4711" in page and "DONE77" not in page


@pytest.mark.parametrize("query", ["", WITH_ID])
@pytest.mark.parametrize("has_withdrawn", [False, True])
def test_a_finishers_browser_makes_no_second_record(query, has_withdrawn):
    visitor = finished(published(PAID), query)
    own = (withdraw(visitor) if has_withdrawn else visitor).url
    assert "I agree" not in visitor.open(LINK).html
    assert visitor.submit().url == own and DEBRIEF in visitor.html
    assert Participant.objects.count() == 1


def test_a_second_tab_makes_no_second_record_even_after_republishing():
    study = published(PAID)
    first = Visitor(study)
    Study.objects.update(title="Corrected")
    publish(study, pool=True)
    second = first.new_tab().open(LINK)
    assert first.submit().url == second.submit().url
    assert Participant.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_two_tabs_that_agree_before_either_hears_back_are_one_record():
    first = Visitor(published(PAID))
    second = first.new_tab().open(LINK)
    at_once([first.twin().submit, second.twin().submit])
    assert f'href="/p/{Participant.objects.get().token}/"' in first.open(LINK).html


def test_another_id_in_the_same_browser_is_another_person():
    visitor = finished(published(PAID), WITH_ID)
    assert visitor.open(f"{LINK}?PROLIFIC_PID=other").submit().participant.recruiter_id == "other"


def test_a_run_marked_as_a_test_frees_its_browser():
    visitor = finished(published(PAID))
    Participant.objects.update(origin="test")
    assert visitor.open(LINK).submit().participant.origin == "live"


@pytest.mark.parametrize("kiosk", [False, True])
def test_the_study_completes_with_cookies_blocked(kiosk):
    visitor = Visitor(published(PAID, kiosk=kiosk))
    for answers in ({}, {"q1": "30"}, {"q1": "words"}, {}):
        visitor = visitor.twin().submit(**answers)
    assert 'id="finished"' in visitor.html
