"""The optional hooks, through a task that exists only here."""

import threading

import pytest

from analysis.errors import InputError
from surveys.admin.frame import page_url
from surveys.participant.scripts import LIVE_THREADS
from surveys.review.checks import review
from surveys.review.publishing import publish
from surveys.tasks import TaskKind, task_kinds
from tests.studies import draft, published
from tests.surveys.tasks.editor.helpers import STUDY, edited
from tests.visitors import ApplicationClient, Visitor, at_once

pytestmark = pytest.mark.django_db
ECHOED = STUDY.replace("post_editing", "echo")


class Echo(TaskKind):
    title = description = "Echo"

    def __init__(self):
        self.completions, self.before_answering = [], lambda: None

    def complete(self, datas):
        self.completions.append(len(datas))
        return [{**data, "slow": "worked out"} for data in datas]

    def live(self, data, question):
        self.before_answering()
        if "word" not in question:
            raise InputError("No word.")
        return {"echo": f"{question['word']} {data['slow']}"}


@pytest.fixture
def echo(monkeypatch):
    monkeypatch.setitem(task_kinds(), "echo", kind := Echo())
    return kind


def ask(address, question, client=None):
    return (client or ApplicationClient()).post(f"{address}&ask", question, content_type="application/json")


def test_slow_work_is_done_once_at_publishing_and_not_in_the_review(echo):
    review(study := draft(ECHOED))
    assert echo.completions == []
    assert [page.task.data for page in publish(study).design.pages] == [{"slow": "worked out"}] * 2
    assert echo.completions == [2]


def test_live_calls_are_answered_for_the_current_page_and_in_previews(echo, admin_client):
    study = published(ECHOED)
    address = Visitor(study).submit().url + "task/?page="
    assert ask(f"{address}0", {"word": "hi"}).json() == {"echo": "hi worked out"}
    assert ask(page_url(study, "preview") + "?page=1", {"word": "hi"}, admin_client).json()["echo"]
    refused = [
        ask(f"{address}1", {"word": "hi"}),
        *(ask(f"{address}0", q) for q in ({}, [], {"word": "x" * 30_000})),
    ]
    assert [reply.status_code for reply in refused] == [409, 400, 400, 413]


def test_a_task_that_answers_no_calls_says_so():
    assert ask(Visitor(edited()).submit().url + "task/?page=0", {}).status_code == 400


@pytest.mark.django_db(transaction=True, databases="__all__")
def test_slow_calls_take_only_their_share_of_threads(echo, monkeypatch):
    monkeypatch.setattr("surveys.participant.turns.IN_USE_SECONDS", 0)  # Other tests' studies have gone.
    visitor = Visitor(published(ECHOED)).submit()
    address = f"{visitor.url}task/?page=0"
    busy, done = threading.Barrier(LIVE_THREADS + 1, timeout=30), threading.Event()
    echo.before_answering = lambda: (busy.wait(), done.wait(30))

    def meanwhile():
        busy.wait()
        statuses = (
            ask(address, {"word": "late"}).status_code,
            ApplicationClient().get(visitor.url).status_code,
        )
        done.set()
        return statuses

    slow = [lambda: ask(address, {"word": "slow"}).status_code] * LIVE_THREADS
    assert at_once([*slow, meanwhile]) == [*[200] * LIVE_THREADS, (429, 200)]
