from django.db import connection

from surveys.models import Participant
from tests.surveys.exporting.helpers import exported
from tests.surveys.recruiting.helpers import actions, finish, places_filled, start, url
from tests.visitors import Visitor


def decide(client, participant, action, **data):
    address = url(participant.study, "participant", participant.code)
    return client.post(address, {"action": action, **data}, follow=True)


def test_a_test_run_leaves_its_place_and_the_data_until_that_is_undone(researcher_client, study):
    participant = finish(study, "me").participant
    decide(researcher_client, participant, "test")
    assert (places_filled(study), exported(study, "wide")) == (0, [])
    decide(researcher_client, participant, "real")
    assert (places_filled(study), len(exported(study, "wide"))) == (1, 1)
    assert 'id="finished"' in Visitor(study, "?PROLIFIC_PID=me").html
    assert actions(study) == ["Marked as a test", "No longer marked as a test"]


def test_a_test_run_that_finishes_after_being_marked_fills_no_place(researcher_client, study):
    visitor = start(study)
    decide(researcher_client, visitor.participant, "test")
    assert visitor.finish().participant.status == "complete"
    assert places_filled(study) == 0


def test_a_testers_id_can_be_used_again_but_never_counts_twice(researcher_client, study):
    first = finish(study, "me").participant
    decide(researcher_client, first, "test")
    assert finish(study, "me").participant != first
    assert "A later run has the same recruiter ID" in decide(researcher_client, first, "real").text
    assert (Participant.objects.get(pk=first.pk).origin, places_filled(study)) == ("test", 1)


def test_simulated_people_cannot_be_passed_off_as_real(researcher_client, study):
    participant = finish(study).participant
    Participant.objects.update(origin="simulated")
    for action in ("test", "real"):
        decide(researcher_client, participant, action)
    assert Participant.objects.get().origin == "simulated"


def test_an_exclusion_by_hand_needs_a_reason_and_can_be_lifted(researcher_client, study):
    participant = finish(study).participant
    assert "Give a reason" in decide(researcher_client, participant, "exclude", reason=" ").text
    decide(researcher_client, participant, "exclude", reason="Knew the design")
    assert exported(study, "participants")[0]["exclusion_reason"] == "Knew the design"
    decide(researcher_client, participant, "include")
    assert exported(study, "participants")[0]["exclusion_reason"] == ""
    assert actions(study) == ["Excluded by hand", "Exclusion by hand lifted"]


def test_erasure_waits_for_confirmation_and_says_who_did_it(researcher, researcher_client, study):
    participant, other = finish(study, "a").participant, finish(study, "b").participant
    address = url(study, "participant_erase", participant.code)
    assert "cannot be undone" in researcher_client.post(address).text
    assert participant.responses.count() == 2
    researcher_client.post(address, {"confirm": "yes"})
    participant.refresh_from_db()
    assert (participant.status, participant.recruiter_id, participant.responses.count()) == (
        "withdrawn",
        "",
        0,
    )
    assert (other.responses.count(), places_filled(study)) == (2, 1)
    assert list(study.log.values_list("user", "participant_code")) == [(researcher.pk, participant.code)]
    assert "erased by a researcher" in researcher_client.get(url(study, "log")).text


def test_rows_of_an_unfinished_import_cannot_be_opened(researcher_client, study):
    participant = finish(study).participant
    Participant.objects.update(origin="pending")
    assert researcher_client.get(url(study, "participant", participant.code)).status_code == 404


def test_no_table_holds_a_participants_address(study):
    visitor = Visitor(study, "?PROLIFIC_PID=a")
    visitor.client.defaults.update(REMOTE_ADDR="203.0.113.7", HTTP_X_FORWARDED_FOR="203.0.113.8")
    assert visitor.finish().participant.status == "complete"
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            assert "203.0.113" not in repr(cursor.fetchall())
