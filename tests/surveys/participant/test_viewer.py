import re

import pytest
from django.test import Client

from stimuli.admin.frame import page_url
from stimuli.models import Collection, Passage
from tests.studies import example
from tests.visitors import ApplicationClient


@pytest.fixture
def passage(db):
    example("quality-scores")
    return Passage.objects.get(key="bakery")


@pytest.fixture
def viewer(passage):
    return page_url(passage.collection, "viewer", passage.pk)


def shared(client, viewer):
    return re.search(r'id="link"[^>]* value="([^"]+)"', client.post(viewer, {"share": ""}, follow=True).text)[
        1
    ]


def bars(page):
    return re.findall(r'<meter max="100" value="(\d+)"', page)


def test_a_shared_link_shows_that_passage_until_it_is_revoked(admin_client, viewer):
    link = shared(admin_client, viewer)
    assert shared(admin_client, viewer) == link
    response = ApplicationClient().get(link)
    assert bars(response.text) == ["84", "55", "68"] and ">ate a hot dog on</mark>" in response.text
    assert "Хозяйка" in response.text and not re.search("expert|fluent-but|admin|csrf", response.text)
    assert (response["Cache-Control"], response["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert bars(ApplicationClient().get(link, {"score": "adequacy"}).text) == ["96", "12", "76"]
    admin_client.post(viewer, {"revoke": ""})
    assert ApplicationClient().get(link).status_code == 404
    assert shared(admin_client, viewer) != link


def test_an_editor_views_but_neither_shares_nor_learns_the_link(admin_client, viewer, django_user_model):
    link, editor = shared(admin_client, viewer), Client()
    editor.force_login(user := django_user_model.objects.create_user("editor", is_staff=True))
    Collection.objects.get().editors.add(user)
    page = editor.get(viewer).text
    assert len(bars(page)) == 3 and link not in page
    assert editor.post(viewer, {"revoke": ""}).status_code == 403


def test_any_passage_can_be_viewed(admin_client, passage, viewer):
    passage.translations.create(system="one line", text="All in one.", scores={"bleu": 31.2, "qe": 400})
    page = admin_client.get(viewer, {"system": "one line", "score": "ter"}).text
    assert bars(page) == ["31"] and "All in one." in page and "Sentence 1" not in page
    passage.items.all().delete()
    passage.translations.all().delete()
    assert "no translation yet" in admin_client.get(viewer).text
