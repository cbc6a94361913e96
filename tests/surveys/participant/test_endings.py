import pytest
from django.db.models import ProtectedError
from django.http import QueryDict

from surveys.models import LogEntry, Participant, Response, Tally
from surveys.participant.progress import Visit
from surveys.records import store
from tests.studies import published
from tests.visitors import Visitor, at_once

pytestmark = pytest.mark.django_db
STUDY = """
    format: 1
    slug: endings
    title: Endings
    debrief: The error was staged. Your bonus is {bonus}.
    attention_failures_allowed: 1
    starting_bonus: 1
    blocks:
      - key: only
        stages:
          - key: screen
            questions:
              - {key: age, kind: number, text: Age?, role: screening, right_from: 18}
          - key: checks
            questions:
              - {key: one, text: Pick A, options: [A, B], role: attention, answer_key: [1]}
              - {key: read, text: Understood?, options: [A, B], role: comprehension, answer_key: [1]}
          - key: last
            questions:
              - {key: two, text: Pick A again, options: [A, B], role: attention, answer_key: [1]}
              - {key: stake, text: Stake?, options: [Three, Five], codes: [3, 5], bonus_per_point: 0.1}
    endings:
      - {kind: complete, code: DONE77}
      - {kind: screened_out, code: OUT88, text: Adults only.}
      - {kind: failed_checks, url: "https://panel.example/quality?rid={id}&s={STUDY_ID}"}
      - {kind: no_consent, code: NO99}
      - {kind: full, code: FULL11}
"""
LINK = "?PROLIFIC_PID=a%2Bb&STUDY_ID=x%26y"


def adult(study=None):
    return Visitor(study or published(STUDY), LINK).submit().submit(q1="18")


def test_the_completion_code_comes_only_after_the_last_answer_and_can_be_seen_again():
    study = published(STUDY)
    visitor = Visitor(study, LINK)
    for answers in ({}, {"q1": "30"}, {"q2": "2"}, {"q1": ""}, {"q2": "5"}):
        assert "DONE77" not in visitor.html
        visitor.submit(**answers)
    assert 'href="https://app.prolific.com/submissions/complete?cc=DONE77"' in visitor.html
    assert "Your bonus is 1.50." in visitor.html
    assert "DONE77" in Visitor(study, LINK).html


def test_someone_screened_out_gets_their_exit_on_every_url():
    study = published(STUDY)
    visitor = Visitor(study, LINK).submit().submit(q1="17")
    pages = [visitor.html, visitor.submit(page="0", q1="30").html, visitor.submit(page="1").html]
    for page in (*pages, Visitor(study, LINK).html):
        assert all(text in page for text in ("Adults only.", "OUT88", "The error was staged."))
        assert "DONE77" not in page and 'id="finished"' not in page
    assert visitor.answers == {"age": 17}
    assert Tally.objects.get().finished == 0


def test_too_many_failed_attention_checks_end_the_study_at_the_panels_address():
    visitor = adult().submit(q1="2").submit(q1="2")
    assert visitor.participant.status == "failed_checks"
    assert 'href="https://panel.example/quality?rid=a%2Bb&amp;s=x%26y"' in visitor.html


def test_a_check_failed_in_practice_does_not_count():
    check = {"text": "Pick A", "options": ["A", "B"], "role": "attention", "answer_key": [1]}
    blocks = [
        {
            "key": key,
            "practice": key == "warm",
            "stages": [{"key": "only", "questions": [{"key": key, **check}]}],
        }
        for key in ("warm", "main")
    ]
    visitor = Visitor(published(STUDY, blocks=blocks)).submit().submit(q1="2").submit(q1="2")
    assert visitor.participant.status == "complete"


def test_someone_screened_out_frees_their_place_at_once():
    study = published(STUDY, target_per_group=1)
    visitor = Visitor(study).submit()
    assert "This study is full" in Visitor(study).html
    visitor.submit(q1="17")
    assert Visitor(study).submit().participant.status == "incomplete"


def test_by_default_failed_checks_end_nothing():
    visitor = adult(published(STUDY, attention_failures_allowed=None)).submit(q1="2", q2="2").submit(q1="2")
    assert "DONE77" in visitor.html


def test_endings_before_consent_have_their_own_code_and_no_debrief():
    study = published(STUDY, target_per_group=1)
    declined = Visitor(study).open("/s/endings/declined/").html
    adult(study)
    full = Visitor(study).html
    assert "NO99" in declined and "FULL11" in full
    assert "staged" not in declined + full


def test_withdrawing_erases_the_answers_and_keeps_an_anonymous_count():
    study = published(STUDY)
    visitor = adult(study).finish()
    visitor.open(visitor.url + "withdraw/")
    assert Response.objects.count() == 3

    assert "DONE77" in visitor.submit().html
    participant = Participant.objects.get()
    assert (participant.status, participant.group) == ("withdrawn", "all")
    assert (participant.recruiter_id, participant.recruiter_parameters, participant.consented_at) == (
        "",
        {},
        None,
    )
    assert not Response.objects.exists()
    assert Tally.objects.get().finished == 0
    assert LogEntry.objects.get().participant_code == participant.code
    assert "You have withdrawn" in Visitor(study, LINK).html


def test_withdrawing_early_debriefs_but_gives_no_completion_code():
    visitor = adult()
    page = visitor.open(visitor.url + "withdraw/").submit().html
    assert "The error was staged." in page and "DONE77" not in page


@pytest.mark.django_db(transaction=True)
def test_a_withdrawal_that_races_a_submission_leaves_no_answer():
    study = published(STUDY)
    for _ in range(10):
        visitor = Visitor(study).submit()
        leaving = Visitor(study).open(visitor.url + "withdraw/")
        at_once([lambda visitor=visitor: visitor.submit(q1="30"), leaving.submit])
    assert not Response.objects.exists()
    assert set(Participant.objects.values_list("status", flat=True)) == {"withdrawn"}


def test_the_next_holder_of_a_kiosk_link_gets_their_own_answers_stored():
    visitor = Visitor(published(STUDY, kiosk=True))
    consent_url, consent = visitor.url, visitor.form.hidden
    first = visitor.submit().participant
    in_another_worker = Visit(store.find(first.token), own_link=True)
    visitor.submit(q1="18").finish().submit()
    # The next person goes Back to the same consent form, and so gets the same link.
    visitor.open(visitor.client.post(consent_url, consent)["Location"])
    assert visitor.participant.token == first.token and visitor.participant != first

    in_another_worker.submit(QueryDict("page=0&q1=99"))
    assert visitor.submit(q1="40").answers == {"age": 40}
    assert first.responses.get(position=0).answers == {"age": 18}


def test_no_delete_cascades_into_answers():
    study = published(STUDY)
    participant = adult(study).participant
    for row in (study, study.current_version, participant, participant.tally):
        with pytest.raises(ProtectedError):
            row.delete()
    study.blocks.all().delete()
    assert Response.objects.get().answers == {"age": 18}
