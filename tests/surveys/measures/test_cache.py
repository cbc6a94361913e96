from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analysis.errors import InputError
from surveys.admin.frame import page_url
from surveys.draft.deleting import delete_study
from surveys.measures import filling, pages
from surveys.measures.filling import fill, unmeasured_studies
from surveys.models import EventBatch, Measured, Participant, Response, Score, Study, Task
from surveys.records.participants import erase
from surveys.records.storing import delete_participants
from surveys.results.datasets import load_dataset
from surveys.review.publishing import publish
from surveys.tasks import Measure, Output, TaskKind, task_kinds
from tests.jobs import run_upkeep
from tests.studies import example, published
from tests.surveys.exporting.helpers import exported
from tests.surveys.tasks.editor.helpers import EDIT, KEY, OPEN, STUDY, SUBMIT, batch, edited, send
from tests.visitors import Visitor, at_once

pytestmark = pytest.mark.django_db(databases="__all__")
with_threads = pytest.mark.django_db(databases="__all__", transaction=True)


class Counting(TaskKind):
    """Notes each measure that it works out."""

    title = description = "Counting"
    folder = "tasks/post_editing"
    engine = "first"

    def __init__(self):
        self.calls, self.meanwhile, self.failure = [], lambda: None, None

    def outputs(self, data):
        return [Output("text", "The text.", "text")]

    def read(self, data, posted):
        return {"text": posted["text"]}

    def measures(self, data):
        return [Measure("quick", "Quick.", function=self.quick), Measure("slow", "Slow.", function=self.slow)]

    def measuring_engine(self, data):
        return self.engine

    def inspect(self, work):
        return None

    def quick(self, work):
        self.calls.append("quick")
        self.meanwhile()
        return len(work.answers["text"])

    def slow(self, work):
        if not work.can_wait:
            return None
        self.calls.append("slow")
        if self.failure:
            raise self.failure
        return len(work.answers["text"]) / 2


@pytest.fixture
def task(monkeypatch):
    monkeypatch.setitem(task_kinds(), "counting", kind := Counting())
    return kind


@pytest.fixture
def study(task):
    study = published(STUDY.replace("post_editing", "counting"))
    finish(study)
    return study


def finish(study):
    return Visitor(study).submit().submit(text="abc").submit(text="abcd").participant


def column(study, name):
    return [row[name] for row in exported(study, "trials")]


def test_a_measure_is_worked_out_once(study, task):
    for _ in range(2):
        assert (column(study, "quick"), column(study, "slow")) == (["3", "4"], ["1.5", "2"])
    assert load_dataset(study).wide["b_slow"].tolist() == [2]
    fill(study)
    assert sorted(task.calls) == ["quick", "quick", "slow", "slow"]


def test_a_corrected_answer_reaches_its_trial_alone(study, task):
    column(study, "quick")
    Response.objects.filter(position=0).update(answers={"a_text": "a"})
    assert column(study, "quick") == ["1", "4"]
    assert task.calls.count("quick") == 3 and Measured.objects.count() == 1


def test_corrected_code_reaches_old_data(study, task, monkeypatch):
    fill(study)
    for module in (pages, filling):
        monkeypatch.setattr(module, "code_digest", lambda kind: "corrected")
    task.quick = lambda work: 7
    assert unmeasured_studies() == [study]
    assert column(study, "quick") == ["7", "7"]


def test_corrected_times_and_events_reach_old_data_and_a_cached_log_is_not_read():
    visitor = Visitor(study := edited()).submit()
    send(visitor, batch(OPEN, KEY, EDIT), batch(SUBMIT, start=3))
    visitor.submit(text="El gatos")
    assert column(study, "seconds_per_word") == ["0.5"]
    with CaptureQueriesContext(connection) as queries:
        assert column(study, "keystrokes") == ["1"]
    assert not any("start, events FROM" in query["sql"] for query in queries)
    EventBatch.objects.filter(start=3).delete()
    assert column(study, "keystrokes") == [""]
    Response.objects.update(shown_at=Response.objects.get().submitted_at - timedelta(seconds=12))
    assert column(study, "seconds_per_word") == ["3"]


def test_a_new_version_costs_nothing_for_the_same_trials(study, task):
    fill(study)
    Task.objects.update(prefix="other")
    publish(study)
    assert (fill(study), unmeasured_studies(), len(task.calls)) == (1, [], 4)


def test_a_report_waits_only_for_the_slow_measures_that_its_plan_uses(study, task):
    assert load_dataset(study).wide["a_slow"].isna().all() and "slow" not in task.calls
    Score.objects.create(study=study, key="pace", kind="mean", question="slow")
    assert load_dataset(study).scores["pace"].tolist() == [1.75]


def test_the_fill_sees_to_whoever_has_finished_or_left(study, task):
    load_dataset(study)
    under_way = Visitor(study).submit().submit(text="a")
    assert (unmeasured_studies(), fill(study), unmeasured_studies()) == ([study], 1, [])
    assert load_dataset(study).wide["a_slow"].tolist()[0] == 1.5
    Participant.objects.update(last_active_at=timezone.now() - timedelta(days=1))
    assert (fill(study), fill(study)) == (1, 0)
    under_way.submit(text="ab")
    assert fill(study) == 1 and task.calls.count("slow") == 4


def test_the_worker_fills_the_cache_unasked(study, task):
    run_upkeep()
    assert task.calls.count("slow") == 2 and unmeasured_studies() == []


def test_a_fill_that_runs_out_of_time_keeps_what_it_did(study):
    finish(study)
    assert [fill(study, seconds=0) for _ in range(3)] == [1, 1, 0]


@pytest.mark.parametrize("failure", [InputError("No engine."), TimeoutError()])
def test_a_measure_that_fails_is_empty_with_a_warning_and_is_tried_again(study, task, failure, caplog):
    task.failure = failure
    assert (fill(study), unmeasured_studies()) == (1, [])
    assert (column(study, "quick"), column(study, "slow")) == (["3", "4"], ["", ""])
    assert "“slow” is empty" in caplog.text
    task.failure = None
    Measured.objects.update(retry_at=timezone.now())
    assert fill(study) == 1 and load_dataset(study).wide["a_slow"].tolist() == [1.5]


def test_results_and_a_trials_page_say_what_is_pending_or_failed(study, task, admin_client):
    def pages_now():
        trial = page_url(study, "trial", 0, study.participants.get().code)
        return [admin_client.get(url, follow=True).text for url in (page_url(study, "results"), trial)]

    results, trial = pages_now()
    assert "Still being worked out for 1 finisher" in results and "Not worked out yet" in trial
    task.failure = InputError("No engine.")
    fill(study)
    results, trial = pages_now()
    assert "“slow” could not be worked out for 1 finisher, and is empty there. No engine." in results
    assert b"is empty there. No engine." in admin_client.get(page_url(study, "results_file")).getvalue()
    assert "Could not be worked out. No engine." in trial and "Still being" not in results
    task.failure = None
    column(study, "slow")
    results, trial = pages_now()
    assert "Missing measures" not in results and "<dd>1.50</dd>" in trial


def test_another_engine_measures_again_and_none_keeps_what_there_is(study, task, monkeypatch):
    fill(study)
    task.engine, task.failure = "", InputError("No engine.")
    assert column(study, "slow") == ["1.5", "2"]
    task.engine, task.failure = "second", None
    monkeypatch.setenv("TRUSTSURVEY_ENGINES", "neural:en-de:second")
    assert fill(study) == 1 and task.calls.count("slow") == 4


def test_a_study_whose_task_is_gone_holds_up_no_other(study, monkeypatch):
    finish(other := edited(slug="other"))
    monkeypatch.delitem(task_kinds(), "counting")
    assert unmeasured_studies() == [other]


def test_an_unreadable_row_is_worked_out_again(study):
    fill(study)
    Measured.objects.update(trials='{"0": 1}')
    assert column(study, "quick") == ["3", "4"]


def test_erasure_leaves_nothing_in_the_cache(study):
    stays = finish(study)
    fill(study)
    erase(Participant.objects.first(), None)
    assert fill(study) == 0 and [row.pk for row in Measured.objects.all()] == [stays.pk]


@with_threads
@pytest.mark.parametrize("read", [fill, load_dataset])
@pytest.mark.parametrize(
    "remove",
    [lambda people: [erase(person, None) for person in people], delete_participants],
    ids=["erased", "deleted"],
)
def test_someone_removed_while_they_are_measured_is_not_cached(study, task, read, remove):
    task.meanwhile = lambda: remove(Participant.objects.all())
    read(study)
    assert task.calls and not Measured.objects.exists()


@with_threads
def test_a_report_does_not_undo_a_fill_that_passed_it(study, task):
    def fill_once():
        task.meanwhile = lambda: None
        fill(study)

    task.meanwhile = fill_once
    load_dataset(study)
    assert unmeasured_studies() == [] and load_dataset(study).wide["a_slow"].tolist() == [1.5]


@with_threads
def test_two_fills_at_once_agree(study):
    at_once([lambda: fill(study)] * 2)
    assert Measured.objects.count() == 1 and column(study, "slow") == ["1.5", "2"]


def test_deleting_simulated_people_deletes_their_measures():
    study = edited()
    call_command("simulate", study.slug, n=2)
    assert fill(study) == Measured.objects.count() == 2
    delete_study(study)
    assert not Measured.objects.exists() and not Study.objects.exists()


def test_what_a_few_codes_decide_is_not_cached():
    study = example("reliance")
    call_command("simulate", study.slug, n=2)
    assert load_dataset(study, simulated=True).wide.filter(like="_weighted").notna().any(axis=None)
    assert unmeasured_studies() == [] and not Measured.objects.exists()
