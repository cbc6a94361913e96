"""What holds a web worker's thread for a job, and the bar that is shown meanwhile."""

import threading
from datetime import timedelta

import pytest

from surveys.participant.scripts import LIVE_THREADS
from trustsurvey.server import THREADS
from workspace.jobs import waiting
from workspace.models import Job
from workspace.progress import even_stretch, listener, progress_bar, stretch


def test_a_thread_is_left_for_participants_when_every_place_is_taken():
    assert waiting.BRIEF_PLACES + waiting.LONG_PLACES + LIVE_THREADS < THREADS


@pytest.mark.django_db(transaction=True)
def test_a_request_waits_only_in_a_free_place_and_gives_it_back():
    job, places = Job.objects.create(key="k"), threading.Semaphore(1)
    waiting.wait_for(job, timedelta(milliseconds=1), places)
    assert places.acquire(blocking=False)
    with pytest.raises(waiting.NoPlace):
        waiting.wait_for(job, timedelta(days=1), places)


def test_one_bar_goes_through_nested_stretches_and_never_back():
    seen = []
    token = listener.set(lambda progress: seen.append((progress.title, progress.thousandths)))
    with stretch(0, 0.2, "Reading"):
        for _ in range(2):
            list(progress_bar("rows", [1]))
    with stretch(0.2, 1, "Writing"):
        for name in "ab":
            with even_stretch(name, "ab"):
                list(progress_bar("rows", [1]))
    listener.reset(token)
    assert list(dict.fromkeys(seen)) == [
        *[("Reading", 0), ("Reading", 200)],
        *[("Writing", 200), ("Writing", 600), ("Writing", 1000)],
    ]
    assert seen == sorted(seen)
