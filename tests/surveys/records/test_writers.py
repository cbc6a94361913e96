"""Every test runs under the watch of `tests.rig.writers`. These show that it sees what it should."""

import pytest

from surveys.models import EventBatch, Participant, Response, Tally
from tests.rig import ROOT
from tests.studies import example
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db


def run_as(file, code):
    models = {model.__name__: model for model in (EventBatch, Participant, Response, Tally)}
    exec(compile(code, ROOT / file, "exec"), models)


@pytest.mark.parametrize(
    "code",
    [
        "Participant.objects.update(token=None)",
        "Response.objects.all().delete()",
        "EventBatch.objects.create(participant=Participant.objects.get(), position=0, start=0, size=0)",
        "Tally.objects.update(finished=3)",
    ],
)
def test_only_records_may_write_collected_data(code):
    Visitor(example()).submit().submit()
    run_as("surveys/records/new.py", code.replace("position=0", "position=1"))
    with pytest.raises(AssertionError, match="only surveys/records may"):
        run_as("surveys/recruiting/new.py", code)


def test_a_target_is_a_setting_that_other_code_may_change():
    example()
    run_as("surveys/recruiting/new.py", "Tally.objects.update(target=3)")
    assert set(Tally.objects.values_list("target", flat=True)) == {3}
