"""The permission to see recruiter IDs adds nothing to what a role may change."""

from surveys.models import Study
from tests.surveys.recruiting.helpers import allow_ids, finish, url


def test_an_analyst_who_may_see_ids_cannot_purge_them(client, colleague, study):
    finish(study, "kept")
    Study.objects.update(state="closed")
    study.analysts.add(colleague)
    allow_ids(colleague)
    client.force_login(colleague)
    assert b"kept" in client.get(url(study, "recruiter_ids")).getvalue()
    assert client.post(url(study, "purge_ids"), {"confirm": "yes"}).status_code == 403
    assert study.participants.get().recruiter_id == "kept"
