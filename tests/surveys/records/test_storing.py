import threading
from datetime import UTC, datetime

import pytest
from django.core.cache import caches
from django.db import connection

from analysis.errors import InputError
from surveys.models import Participant, Response
from surveys.records.storing import Record, store_records
from tests.jobs import run_upkeep
from tests.studies import published
from tests.surveys.exporting.helpers import TWO_GROUPS, exported, picked

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(monkeypatch):
    monkeypatch.setattr("surveys.records.storing.PARTICIPANTS_PER_TRANSACTION", 2)
    return published(TWO_GROUPS)


def records(study, midway=lambda: None, prefix="p"):
    for number in range(5):
        if number == 3:
            midway()
        yield Record(f"{prefix}{number}", "plain", "incomplete", {"uses": 0}, study.current_version)


@pytest.mark.django_db(transaction=True, databases="__all__")
def test_others_can_write_meanwhile_and_see_nothing_until_the_end(study):
    seen = []

    def join_and_look():
        Participant.objects.create(study=study, version=study.current_version, code="live", group="plain")
        seen.extend([Participant.objects.count(), picked(exported(study), "participant")])
        connection.close()

    def midway():
        thread = threading.Thread(target=join_and_look)
        thread.start()
        thread.join()

    assert store_records(study, records(study, midway)) == 5
    assert seen == [3, [("live",)]]
    assert len(exported(study)) == 6


def test_an_interrupted_write_leaves_nothing(study):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store_records(study, records(study, interrupt))
    assert not Participant.objects.exists()
    assert not Response.objects.exists()


def test_what_a_killed_write_left_is_cleared_by_the_next(study):
    store_records(study, records(study))
    Participant.objects.update(origin="pending")
    assert store_records(study, records(study)) == len(exported(study)) == Response.objects.count() == 5


def test_upkeep_clears_what_a_killed_write_left_and_spares_one_under_way(study):
    assert store_records(study, records(study, midway=run_upkeep)) == 5
    Participant.objects.exclude(code="p0").update(origin="pending")
    caches["jobs"].clear()  # as when its sign of life has expired
    run_upkeep()
    assert ([each.code for each in Participant.objects.all()], Response.objects.count()) == (["p0"], 1)


def test_those_replaced_stay_until_the_last_moment_and_hand_over_their_codes(study):
    store_records(study, records(study))
    earlier, before = study.participants.filter(origin="imported"), exported(study)
    ids = set(earlier.values_list("id", flat=True))

    def interrupt():
        assert set(earlier.values_list("id", flat=True)) == ids
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store_records(study, records(study, interrupt), replacing=earlier)
    assert set(Participant.objects.values_list("id", flat=True)) == ids
    store_records(study, records(study), replacing=earlier)
    assert not Participant.objects.filter(id__in=ids).exists()
    assert (exported(study), Response.objects.count()) == (before, 5)


def test_of_two_overlapping_writes_the_earlier_stores_nothing(study):
    with pytest.raises(InputError, match="Another import"):
        store_records(study, records(study, lambda: store_records(study, records(study, prefix="q"))))
    assert list(Participant.objects.values_list("code", flat=True)) == [f"q{n}" for n in range(5)]


def test_page_times_add_up_and_a_skipped_page_takes_none(study):
    answers = {"uses": 0, "a_gist": 1, "a_trust": 1, "b_gist": 1, "b_trust": 2}
    start, seconds = datetime(2027, 1, 1, tzinfo=UTC), [1, 99, 2, 3, 4, 5.5]
    record = Record("a", "plain", "complete", answers, study.current_version, "imported", start)
    record.page_seconds, record.option_orders = seconds, {"b_gist": [2, 1]}
    store_records(study, [record])
    assert picked(exported(study, "participants"), "pages seconds") == [("5", "15.5")]
    assert picked(exported(study, "trials"), "item seconds") == [("a", "5"), ("b", "9.5")]
    assert picked(exported(study, "answers"), "column option_order")[3] == ("b_gist", "[2, 1]")


def test_a_code_that_was_taken_meanwhile_stores_nothing(study):
    Participant.objects.create(study=study, version=study.current_version, code="p4", group="plain")
    with pytest.raises(InputError, match="has one of these codes"):
        store_records(study, records(study))
    assert Participant.objects.count() == 1


def test_a_page_without_option_orders_stores_sql_null_and_json_null_is_still_read(study):
    store_records(study, records(study))
    assert Response.objects.filter(option_orders__isnull=True).count() == Response.objects.count() == 5
    before = exported(study, "answers")
    with connection.cursor() as cursor:
        cursor.execute("UPDATE surveys_response SET option_orders = 'null'")
    assert exported(study, "answers") == before
