import pytest

from surveys.models import Participant, Tally
from surveys.records.tallies import give_places, release_places
from surveys.review.publishing import publish
from tests.studies import example
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db


def test_a_place_is_given_back_in_the_participants_own_group_and_cohort():
    study = example()
    participant = Visitor(study).finish().participant
    publish(study, afresh=True)
    release_places(Participant.objects.all())
    assert not Tally.objects.exclude(finished=0).exists()

    give_places(study, Participant.objects.all())
    counted = Tally.objects.exclude(finished=0).values_list("cohort", "group", "finished")
    assert list(counted) == [(1, participant.group, 1)]
