import re

import pytest

from analysis.errors import InputError
from stimuli.admin import browsing
from stimuli.admin.frame import COLLECTIONS
from stimuli.models import Collection
from surveys.admin.frame import STUDIES
from surveys.models import Study
from tests.studies import example
from workspace.access import Role


@pytest.fixture
def study(researcher):
    study = example()
    Study.objects.update(owner=researcher)
    Collection.objects.update(owner=researcher)
    return Study.objects.get(pk=study.pk)


def tabs(page):
    """The tabs' labels, with a star on the current one."""
    bar = page.text.partition('<div class="tabs">')[2].partition("</div>")[0]
    found = re.findall(r'<a href="[^"]+"( aria-current="page")?>([^<]+)', bar)
    return [f"*{label}" if current else label for current, label in found]


def test_a_user_has_their_highest_role(study, researcher, colleague, admin_user):
    for shared in (study, study.collection):
        shared.analysts.add(colleague, researcher)
        assert shared.role_of(colleague) == Role.ANALYST
        shared.editors.add(colleague)
        assert shared.role_of(colleague) == Role.EDITOR
        assert shared.role_of(researcher) == shared.role_of(admin_user) == Role.OWNER


def test_tabs_are_those_that_the_role_may_open(study, researcher_client, colleague):
    url = COLLECTIONS.page_url(study.collection, "passage", study.collection.passages.first().pk)
    for_all = ["*Browse", "Labels", "Matched sets", "Metric scores"]
    assert tabs(researcher_client.get(url)) == [*for_all, "Engines", "Import", "Settings"]
    study.collection.analysts.add(colleague)
    researcher_client.force_login(colleague)
    page = researcher_client.get(url)
    assert tabs(page) == [*for_all, "Settings"]
    assert "Read only" in page.text


@pytest.mark.parametrize("query", ["", "?search=x"])
def test_a_page_that_always_fails_shows_why_and_does_not_loop(study, researcher_client, monkeypatch, query):
    def refuse(collection):
        raise InputError("Nothing can be shown.")

    monkeypatch.setattr(browsing, "overview", refuse)
    url = COLLECTIONS.page_url(study.collection, "collection_change")
    page = researcher_client.get(url + query, follow=True)
    assert page.redirect_chain == ([(url, 302)] if query else [])
    assert page.context["problem"] == "Nothing can be shown."
    assert tabs(page)[0] == "*Browse"


def test_a_mistyped_query_leads_to_the_page_without_it(study, researcher_client):
    url = COLLECTIONS.page_url(study.collection, "labels")
    page = researcher_client.get(url + "?scale=x", follow=True)
    assert page.redirect_chain == [(url, 302)]
    assert len(page.context["messages"]) == 1
    assert page.context["form"]


def test_a_refused_post_leads_to_the_tab(study, researcher_client):
    page = researcher_client.post(STUDIES.page_url(study, "recruit_state"), {"state": "lost"}, follow=True)
    assert page.redirect_chain == [(STUDIES.page_url(study, "recruit"), 302)]
    assert "A study can be opened, paused or closed." in page.text


def test_a_refused_post_leads_back_to_a_page_that_is_retried(study, researcher_client):
    url = COLLECTIONS.page_url(study.collection, "collection_delete")
    page = researcher_client.post(url, follow=True)
    assert page.redirect_chain == [(url, 302)]
    assert "used by" in page.text
