"""A shared computer remembers nobody, and always leads on to the next person."""

import pytest

from surveys.models import Participant, Response, Study
from tests.studies import published
from tests.surveys.participant.studies import DEBRIEF, PAID
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db
LINK = "/s/paid/"
NEXT = "Start for the next participant"


def kiosk(**settings):
    return published(PAID, kiosk=True, **settings)


def halfway(study, query=""):
    return Visitor(study, query).submit().submit(q1="30")


def finished(study, query=""):
    return halfway(study, query).submit(q1="my secret").submit(q1="5")


def assert_shows_nothing_and_leads_on(visitor, url):
    visitor.open(url)
    assert visitor.response.status_code == 404
    assert "no longer available" in visitor.html and DEBRIEF not in visitor.html
    assert "I agree" in visitor.press(NEXT).html


@pytest.mark.parametrize("has_cookies", [True, False])
def test_a_hand_over_retires_the_link_and_a_second_click_leads_on_too(has_cookies):
    visitor = finished(kiosk())
    own, second_click = visitor.url, visitor.twin()
    visitor = visitor if has_cookies else visitor.twin()
    assert "I agree" in visitor.press(NEXT).html
    assert "I agree" in second_click.press(NEXT).html
    for page in ("", "withdraw/", "erasure-request/"):
        assert_shows_nothing_and_leads_on(visitor, own + page)
    assert Response.objects.count() == 3


@pytest.mark.parametrize("leave", [halfway, finished])
def test_opening_the_link_retires_whoever_walked_away(leave):
    visitor = leave(kiosk())
    own, participant = visitor.url, visitor.participant
    answers = visitor.answers
    visitor.open(LINK)
    assert own.split("/")[2] not in str(visitor.client.cookies)
    for address in (own, f"{own}withdraw/", f"{own}task/?page=1"):
        assert visitor.client.post(address, {"page": "1", "q1": "not mine"}).status_code == 404
    assert_shows_nothing_and_leads_on(visitor, own)
    assert [page.answers for page in participant.responses.order_by("position")] == [
        {name: value} for name, value in answers.items()
    ]


def test_a_page_left_open_leads_on_to_the_next_person_after_asking():
    visitor = halfway(kiosk())
    own = visitor.url
    assert 'href="next/"' in visitor.html
    assert "Someone has already started here" in visitor.open(f"{own}next/").html
    assert 'id="answers"' in visitor.twin().open(own).html
    assert "I agree" in visitor.press(NEXT).html
    assert_shows_nothing_and_leads_on(visitor, own)
    assert Response.objects.count() == 1


def test_a_page_of_any_other_study_offers_no_hand_over():
    visitor = halfway(published(PAID))
    assert NEXT not in visitor.html + visitor.open(f"{visitor.url}next/").html


def test_a_kiosks_link_retires_the_last_person_of_another_study_too():
    visitor = halfway(kiosk())
    own = visitor.url
    visitor.open(kiosk(slug="other").get_absolute_url())
    assert_shows_nothing_and_leads_on(visitor, own)


def test_starting_from_a_form_left_open_in_another_tab_retires_the_last_person():
    visitor = Visitor(kiosk())
    other_tab = visitor.new_tab().open(LINK)
    own = visitor.submit().submit(q1="30").url
    assert other_tab.submit().url != own
    assert visitor.open(own).response.status_code == 404


def test_a_second_computer_is_not_affected_even_by_the_same_id():
    study = kiosk()
    first = halfway(study, "?PROLIFIC_PID=a")
    second, third = Visitor(study, "?PROLIFIC_PID=a"), Visitor(study, "?PROLIFIC_PID=a")
    its_pass = second.url
    second.open(LINK).submit().open(LINK)
    assert_shows_nothing_and_leads_on(second, its_pass)
    assert "Stake?" in third.submit(q1="words").html
    assert 'id="finished"' in first.open(first.url).submit().html


def test_going_back_to_a_used_form_asks_who_is_there():
    visitor = Visitor(kiosk())
    went_back = visitor.new_tab()
    assert visitor.new_tab().submit().url == visitor.submit().url
    visitor.submit(q1="30")
    assert "Someone has already started here" in went_back.submit().html
    assert went_back.new_tab().press("That was me").url == visitor.url
    assert went_back.press(NEXT).submit().participant.position == 0
    assert Participant.objects.count() == 2


def test_declining_on_a_used_form_erases_only_after_a_confirmation():
    visitor = Visitor(kiosk())
    went_back = visitor.new_tab()
    visitor.submit().submit(q1="30")
    assert NEXT in went_back.press("I do not want").html
    assert Response.objects.count() == 1
    assert "I agree" in went_back.press("Withdraw and erase").press(NEXT).html
    assert not Response.objects.exists()


def test_someone_retired_goes_on_by_their_id_and_hands_over():
    visitor = halfway(kiosk(), "?PROLIFIC_PID=a").open(LINK)
    assert "Your words?" not in visitor.open(f"{LINK}?PROLIFIC_PID=a").html
    visitor.press("That was me").submit(q1="words").submit()
    its_pass = visitor.url
    assert DEBRIEF in visitor.html
    assert "I agree" in visitor.press(NEXT).html
    assert_shows_nothing_and_leads_on(visitor, its_pass)
    assert Participant.objects.get().status == "complete"


def test_the_last_persons_id_never_shows_the_debrief_again():
    visitor = Visitor(kiosk(), "?PROLIFIC_PID=a")
    their_form = visitor.new_tab()
    visitor.submit().submit(q1="30").submit(q1="words").submit().press(NEXT)
    declined = their_form.new_tab().press("I do not want")
    for tab in (visitor.open(f"{LINK}?PROLIFIC_PID=a"), their_form.submit(), declined):
        assert "Someone has already started here" in tab.html
        page = tab.press("That was me").html
        assert "survey_code=a" in page and DEBRIEF not in page and "bonus" not in page
        assert "I agree" in tab.press(NEXT).html
    assert Participant.objects.get().status == "complete"


@pytest.mark.parametrize("came_by_id", [False, True])
def test_reopening_the_link_with_the_last_persons_id_shows_nothing_of_theirs(came_by_id):
    study = kiosk()
    visitor = finished(study, "?PROLIFIC_PID=a")
    visitor = Visitor(study, "?PROLIFIC_PID=a") if came_by_id else visitor
    assert DEBRIEF in visitor.html
    assert "Someone has already started here" in visitor.open(f"{LINK}?PROLIFIC_PID=a").html


def test_declining_and_being_screened_out_lead_on():
    study = kiosk()
    assert "I agree" in Visitor(study).press("I do not want").press(NEXT).html
    screened_out = Visitor(study).submit().submit(q1="17")
    assert "<title>Paid</title>" in screened_out.html
    assert "I agree" in screened_out.press(NEXT).html


@pytest.mark.parametrize("obstacle", [{"state": "closed"}, {"state": "paused"}, {"target_per_group": 0}])
def test_a_study_that_takes_nobody_leads_on_once_it_does(obstacle):
    study = kiosk()
    Study.objects.update(**obstacle)
    visitor = Visitor(study)
    assert "I agree" not in visitor.press(NEXT).html
    Study.objects.update(state="open", target_per_group=None)
    assert "I agree" in visitor.press(NEXT).html


def test_a_kiosk_that_requires_an_id_asks_for_the_next_one():
    visitor = finished(kiosk(require_id=True), "?PROLIFIC_PID=a").press(NEXT)
    assert 'name="PROLIFIC_PID"' in visitor.html
    assert "That is not an ID" in visitor.press(NEXT, PROLIFIC_PID="b c").html
    assert visitor.press(NEXT, PROLIFIC_PID="b").submit().participant.recruiter_id == "b"


def test_outside_a_kiosk_no_link_is_retired():
    visitor = finished(published(PAID))
    assert NEXT not in visitor.html
    visitor.client.post(f"{visitor.url}next/")
    assert DEBRIEF in visitor.open(visitor.url).html


@pytest.mark.parametrize(("reach", "is_offered"), [(halfway, True), (finished, False)])
def test_only_someone_under_way_is_offered_a_break_instead_of_withdrawing(reach, is_offered):
    visitor = reach(kiosk())
    assert ("only want a break" in visitor.open(f"{visitor.url}withdraw/").html) is is_offered
