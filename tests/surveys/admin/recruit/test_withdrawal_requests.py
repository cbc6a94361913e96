from django.urls import reverse

from surveys.models import Response
from tests.surveys.recruiting.helpers import actions, finish, url
from tests.visitors import Visitor


def ask(study, recruiter_id):
    visitor = Visitor(study, f"?PROLIFIC_PID={recruiter_id}")
    return visitor.open(f"{visitor.url}erasure-request/").submit()


def pages_that_announce(client, study, code):
    addresses = [reverse("admin:index"), *(url(study, name) for name in ("overview", "watch", "recruit"))]
    return sum(f'href="{url(study, "participant", code)}"' in client.get(page).text for page in addresses)


def test_a_request_is_announced_everywhere_until_the_answers_are_erased(researcher_client, study):
    code = finish(study, "a").participant.code
    assert pages_that_announce(researcher_client, study, code) == 0
    visitor = ask(study, "a")
    assert pages_that_announce(researcher_client, study, code) == 4
    assert "They have asked to withdraw" in researcher_client.get(url(study, "participant", code)).text
    researcher_client.post(url(study, "participant_erase", code), {"confirm": "yes"})
    assert pages_that_announce(researcher_client, study, code) == 0
    assert "You have withdrawn" in visitor.open(visitor.url).html
    assert actions(study) == [
        "Asked to withdraw, by recruiter ID",
        "Answers erased by a researcher, on request",
    ]


def test_a_dismissed_request_keeps_the_answers_and_can_be_made_again(researcher_client, study):
    code = finish(study, "a").participant.code
    visitor = ask(study, "a")
    researcher_client.post(url(study, "participant", code), {"action": "dismiss"})
    assert (study.withdrawal_requests(), Response.objects.count()) == ([], 2)
    assert actions(study)[-1] == "Request to withdraw dismissed"
    visitor.open(visitor.url).press("Ask for my answers")
    assert study.withdrawal_requests() == [code]


def test_a_request_is_not_announced_to_someone_outside_the_study(client, django_user_model, study):
    finish(study, "a"), ask(study, "a")
    client.force_login(django_user_model.objects.create_user("stranger", is_staff=True))
    assert "asked to withdraw" not in client.get(reverse("admin:index")).text
