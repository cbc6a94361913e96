"""A worker that read a participant's place a moment ago saves nothing once that place has changed."""

import pytest
from django.test import RequestFactory

from surveys.models import Participant, Response
from surveys.participant.submissions import submission_reply
from surveys.participant.withdrawal import withdraw
from surveys.records import store
from tests.studies import example
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db


@pytest.fixture
def visitor():
    return Visitor(example()).submit()


@pytest.fixture
def submit_late(visitor, monkeypatch):
    """Submits through a second worker, which reads their place and then stalls while `meanwhile` happens."""

    def submit(meanwhile, answer="3"):
        save = store.save

        def stalled(*arguments):
            monkeypatch.setattr(store, "save", save)
            meanwhile()
            return save(*arguments)

        monkeypatch.setattr(store, "save", stalled)
        late = visitor.twin().submit(q1=answer)
        assert store.save is save, "The submission never came as far as saving."
        return late

    return submit


def test_a_stale_submission_through_a_second_worker_changes_nothing(visitor, submit_late):
    late = submit_late(meanwhile=lambda: visitor.submit(q1="2").submit())
    first, second = Response.objects.order_by("position")
    assert first.answers["mt_familiarity"] == 2
    assert (visitor.participant.position, visitor.participant.last_active_at) == (2, second.submitted_at)
    assert late.form.hidden["page"] == "2"


def test_a_submission_that_a_withdrawal_overtook_stores_nothing(visitor, submit_late):
    late = submit_late(meanwhile=lambda: withdraw(visitor.participant))
    assert "You have withdrawn" in late.html
    assert not Response.objects.exists()


def test_a_submission_is_not_stored_for_whoever_has_its_id_after_a_restore(submit_late):
    submit_late(meanwhile=lambda: Participant.objects.update(code="Other", token="f" * 32, seed=-1))
    assert Participant.objects.get().position == 0
    assert not Response.objects.exists()


def test_a_stale_last_page_is_stored_and_counted_once(visitor, submit_late):
    pages = len(visitor.participant.version.design.groups[0].page_order)
    while visitor.participant.position < pages - 1:
        visitor.submit()
    late = submit_late(meanwhile=visitor.submit, answer="1")
    assert 'id="finished"' in late.html
    assert Response.objects.count() == pages
    assert visitor.participant.tally.finished == 1


@pytest.mark.parametrize(("answer", "is_told"), [("2", False), ("3", True)])
def test_an_overtaken_submission_is_told_if_other_answers_were_kept(visitor, answer, is_told):
    place = store.find(visitor.participant.token)
    visitor.submit(q1="2", q2="1", q3="1")
    posted = RequestFactory().post(visitor.url, {"page": "0", "q1": answer, "q2": "1", "q3": "1"})
    assert submission_reply(posted, place, own_link=True).location.endswith("#sent-before") is is_told
