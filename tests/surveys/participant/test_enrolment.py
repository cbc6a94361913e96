from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from surveys.models import Participant, Study, Tally
from surveys.records.tallies import release_places
from surveys.review.publishing import publish
from tests.studies import EVERY_KIND, example, published
from tests.visitors import ApplicationClient, Visitor, at_once

pytestmark = pytest.mark.django_db
concurrent = pytest.mark.django_db(transaction=True)
GROUPS = ("control", "disfluent", "misleading")


def group_sizes():
    return Counter(Participant.objects.values_list("group", flat=True))


def test_looking_at_the_link_creates_nothing():
    example()
    client = ApplicationClient()
    for url in ("/s/trust-survey/", "/s/trust-survey/?PROLIFIC_PID=abc", "/s/trust-survey/declined/"):
        assert client.get(url).status_code == client.head(url).status_code == 200
    assert not Participant.objects.exists()


@pytest.mark.parametrize("nonce", ["", "1.abc:forged", "\0"])
def test_consent_without_our_nonce_enrols_nobody(nonce):
    visitor = Visitor(example()).submit(nonce=nonce)
    assert "I agree" in visitor.html
    assert not Participant.objects.exists()


def test_a_nonce_from_one_study_does_not_open_another():
    nonce = Visitor(published(EVERY_KIND)).form.hidden["nonce"]
    Visitor(example()).submit(nonce=nonce)
    assert not Participant.objects.exists()


@concurrent
def test_a_rush_of_thirty_fills_the_groups_evenly():
    study = example()
    at_once([Visitor(study).submit for _ in range(30)])
    assert group_sizes() == dict.fromkeys(GROUPS, 10)


@concurrent
def test_a_rush_never_overfills_a_target():
    study = example(target_per_group=2)
    visitors = at_once([Visitor(study).submit for _ in range(12)])
    assert group_sizes() == dict.fromkeys(GROUPS, 2)
    assert sum("This study is full" in visitor.html for visitor in visitors) == 6


@concurrent
@pytest.mark.parametrize("target", [None, 1])
def test_a_double_click_on_consent_enrols_once(target):
    visitor = Visitor(published(EVERY_KIND, target_per_group=target))
    visitors = at_once([visitor.twin().submit for _ in range(4)])
    assert {visitor.url for visitor in visitors} == {f"/p/{Participant.objects.get().token}/"}


@concurrent
def test_one_recruiter_id_in_two_browsers_at_once_is_one_record():
    study = example()
    visitors = at_once([Visitor(study, "?PROLIFIC_PID=abc123").submit for _ in range(4)])
    assert Participant.objects.get().recruiter_id == "abc123"
    assert all("How familiar" in visitor.html for visitor in visitors)
    assert sum("withdraw/" in visitor.html for visitor in visitors) == 1


def test_ties_are_broken_at_random():
    study = example()
    for _ in range(3 * 20):
        Visitor(study).submit()
    groups = list(Participant.objects.values_list("group", flat=True))
    rounds = [tuple(groups[start : start + 3]) for start in range(0, 60, 3)]
    assert all(sorted(order) == list(GROUPS) for order in rounds)
    # Twenty fair draws from six orders give two or fewer distinct ones with chance 4 in a billion.
    assert len(set(rounds)) > 2


def test_a_dropout_frees_their_place_and_may_still_finish():
    study = example(target_per_group=1)
    *finishers, dropout = (Visitor(study).submit() for _ in range(3))
    for visitor in finishers:
        visitor.finish()
    assert "This study is full" in Visitor(study).html

    Participant.objects.update(last_active_at=timezone.now() - timedelta(minutes=31))
    assert Visitor(study).submit().participant.group == dropout.participant.group
    assert 'id="finished"' in dropout.finish().html


def test_unequal_targets_fill_in_proportion():
    study = example(target_per_group=2)
    Tally.objects.filter(group="control").update(target=4)
    for _ in range(4):
        Visitor(study).submit()
    assert group_sizes() == {"control": 2, "disfluent": 1, "misleading": 1}


def test_a_released_finisher_no_longer_counts():
    study = example()
    Visitor(study).finish()
    assert sum(Tally.objects.values_list("finished", flat=True)) == 1
    release_places(Participant.objects.all())
    assert sum(Tally.objects.values_list("finished", flat=True)) == 0


@pytest.mark.parametrize(("afresh", "is_full"), [(False, True), (True, False)])
def test_republishing_continues_the_counts_unless_starting_afresh(afresh, is_full):
    study = published(EVERY_KIND, target_per_group=1)
    Visitor(study).submit()
    Study.objects.update(title="Corrected")
    publish(study, pool=not afresh, afresh=afresh)
    assert ("This study is full" in Visitor(study).html) == is_full


def test_consent_that_changed_while_being_read_is_shown_again():
    visitor = Visitor(published(EVERY_KIND))
    published(EVERY_KIND, consent="New terms.")
    assert "New terms." in visitor.submit().html
    assert not Participant.objects.exists()
    assert visitor.submit().participant.version.number == 2


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_a_stopped_study_takes_nobody_new_but_lets_people_finish(state):
    study = example()
    under_way, reading = Visitor(study).submit(), Visitor(study)
    Study.objects.update(state=state)
    assert f"This study is {state}" in Visitor(study).html
    assert f"This study is {state}" in reading.submit().html
    assert 'id="finished"' in under_way.finish().html
    assert Participant.objects.count() == 1


@pytest.mark.parametrize(
    "url", ["/s/nothing/", "/s/every-kind/", f"/p/{'0' * 32}/", "/p/1:forged/", "/s/a/b/c"]
)
def test_an_unknown_or_unopened_link_gets_a_friendly_page(url):
    published(EVERY_KIND)
    Study.objects.update(state="draft")
    response = ApplicationClient().get(url)
    assert response.status_code == 404
    assert b"There is nothing at this link" in response.content
