from surveys.admin.frame import page_url
from tests.studies import EVERY_KIND, draft


def test_a_study_is_found_only_by_those_added_to_it(researcher_client, researcher):
    study = draft(EVERY_KIND)
    url = page_url(study, "overview")
    assert researcher_client.get(url).status_code == 404
    study.analysts.add(researcher)
    assert researcher_client.get(url).status_code == 200
    assert researcher_client.post(url).status_code == 403
