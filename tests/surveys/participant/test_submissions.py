"""What the server makes of a page's time, and of a page that is sent twice."""

from datetime import timedelta

import pytest
from django.utils import timezone

from surveys.events import Event
from surveys.models import Participant, Response
from surveys.tasks.correction.events import working_seconds
from tests.studies import example
from tests.surveys.tasks.editor.helpers import EDIT, KEY, OPEN, SUBMIT, batch, edited, exported, send
from tests.visitors import Visitor

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("timing", "minutes"),
    [
        ("", 60),
        ("nonsense", 60),
        ("1200000,", 40),
        ("1200000,1800000", 10),
        ("0,999999999999", 60),
        ("999999999999,", 60),
    ],
)
def test_a_pages_time_leaves_out_the_wait_that_its_script_reports(timing, minutes):
    visitor = Visitor(example()).submit()
    Participant.objects.update(last_active_at=timezone.now() - timedelta(hours=1))
    visitor.submit(timing=timing)
    page = Response.objects.get()
    assert round((page.submitted_at - page.shown_at) / timedelta(minutes=1)) == minutes


def test_the_wait_after_continue_is_neither_typing_nor_a_pause(tmp_path):
    visitor = Visitor(edited()).submit()
    send(visitor, batch(OPEN, KEY, EDIT, SUBMIT, [17_000, "submit", {}]))
    visitor.submit(text="El gatos")
    (trial,), _ = exported(tmp_path)
    assert [float(trial[name]) for name in ("typing_seconds", "pauses", "pause_seconds")] == [2, 1, 1.5]


def test_the_wait_after_continue_is_not_work_on_a_correction():
    times = [(0, "opened"), (1500, "sent"), (16_500, "sent")]
    assert working_seconds([Event(time, kind, {}) for time, kind in times]) == 1.5


def send_again(visitor, text):
    form = {"page": "0", "text": text}
    return visitor.client.post(visitor.url, form, headers={"X-Requested-With": "fetch"}).status_code


def test_only_the_own_link_learns_whether_a_page_was_stored_with_these_answers():
    study, query = edited(recruiter="prolific"), f"?PROLIFIC_PID={'5f1c0ffe' * 3}"
    owner = Visitor(study, query).submit().submit(text="Uno\r\ndos")
    assert [send_again(owner, text) for text in ("Uno\ndos", "Tres", "")] == [303, 409, 409]
    assert [send_again(Visitor(study, query), text) for text in ("Uno\ndos", "Tres")] == [409, 409]


@pytest.mark.parametrize(("kiosk", "timing"), [(True, ""), (False, "0,")])
def test_a_page_with_errors_is_not_stored_on_a_kiosk_or_where_a_script_runs(kiosk, timing):
    visitor = Visitor(edited(kiosk=kiosk)).submit().submit(text="", timing=timing)
    assert "Write your translation" in visitor.html and visitor.response["Cache-Control"] == "no-store"
