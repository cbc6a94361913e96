"""The pass that a recruiter ID earns opens one person's pages, and never gives their token away."""

import pytest

from surveys.models import Response
from tests.studies import example
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db


def test_a_pass_opens_only_the_participant_whom_it_was_signed_for():
    study = example()
    Visitor(study, "?PROLIFIC_PID=mine").submit()
    other = Visitor(study, "?PROLIFIC_PID=theirs").submit().participant
    visitor = Visitor(study, "?PROLIFIC_PID=mine")
    assert "How familiar" in visitor.html

    signature = visitor.url.split("/")[2].partition(":")[2]
    visitor.url = f"/p/{other.pk}:{signature}/"
    assert visitor.submit().response.status_code == 404
    assert visitor.open(visitor.url).response.status_code == 404
    assert not Response.objects.exists()


@pytest.mark.parametrize("kiosk", [False, True])
def test_the_ending_behind_a_pass_holds_no_token(kiosk):
    study = example(kiosk=kiosk)
    token = Visitor(study, "?PROLIFIC_PID=mine").finish().participant.token
    ending = Visitor(study, "?PROLIFIC_PID=mine").html
    assert 'id="finished"' in ending
    assert token not in ending and "withdraw/" not in ending
