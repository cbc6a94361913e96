import pytest

from surveys.draft.drafts import whole_draft
from surveys.exporting.contexts import preregistration_of
from surveys.models import Study, Tally
from surveys.review.publishing import publish
from surveys.versions.changes import changes_since
from tests.analysis.helpers import SCALE, answer, block, report_of, study_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    return study_of(block("main", {"trust": SCALE}, "a"), target_per_group=30)


def test_a_later_target_leaves_the_preregistration_alone_and_is_a_departure(study):
    answer(study, "a_trust", [["left", "complete", 3]])
    before = preregistration_of(study.current_version)
    assert "30 in group left and 30 in group right, counting those who finish" in before
    assert report_of(study).departures == []
    Study.objects.update(target_per_group=45, refill=True)
    study = Study.objects.get()
    publish(study)
    assert preregistration_of(study.versions.get(number=1)) == before
    (departure,) = report_of(study).departures
    assert "Frozen: The target is 30" in departure and "Now: The target is 45" in departure


def test_a_target_set_after_publishing_can_be_frozen_before_anyone_takes_part(study):
    Tally.objects.filter(group="right").update(target=60)
    (change,) = changes_since(study.current_version, whole_draft(study))
    assert change.what == "sample size"
    assert (publish(study).number, publish(study).number) == (2, 2)
    assert "30 in group left and 60 in group right" in preregistration_of(study.current_version)
    answer(study, "a_trust", [["left", "complete", 3]])
    assert report_of(study).departures == []
