import html
import re

import pytest
from django.urls import reverse

from stimuli.admin.frame import COLLECTIONS
from stimuli.models import Collection, Passage, Translation
from tests.jobs import run_jobs
from tests.studies import example
from tests.surveys.admin.pages import submit
from workspace.access import Role

TABLE = """passage,document,reference,system,translation,fluency,adequacy
1,d,R one.,a,<b>A</b> one.,90,90
1,d,R one.,b,B one.,90,10
2,d,R two.,a,A two.,80,80
2,d,R two.,b,B two.,85,20
"""


@pytest.fixture
def collection(bank, researcher):
    bank.table(TABLE)
    bank.run("label_stimuli", "c")
    Collection.objects.update(owner=researcher)
    return Collection.objects.get()


def url(name, *rows):
    return reverse(f"admin:stimuli_{name}", args=[row.pk for row in rows])


def every_page(collection):
    translation = Translation.objects.filter(passage__collection=collection).first()
    rows = {"passage_id": translation.passage, "translation_id": translation}
    reverse("admin:index")  # admin's pages register when the addresses load
    return {
        name: url(name, collection, *map(rows.get, re.findall(r":(\w+)>", page.route)))
        for name, page in COLLECTIONS.pages.items()
    }


def stored():
    return [list(model.objects.values()) for model in (Collection, Passage, Translation)]


def test_a_stranger_gets_404_everywhere_and_sees_no_name(client, collection, colleague):
    client.force_login(colleague)
    for page in every_page(collection).values():
        assert (client.get(page).status_code, client.post(page).status_code) == (404, 404), page
    assert not client.get(url("collection_changelist")).context["collections"]


def test_an_analyst_reads_and_changes_nothing(client, collection, colleague):
    collection.analysts.add(colleague)
    client.force_login(colleague)
    before, pages = stored(), every_page(collection)
    for name in ("collection_change", "labels", "matches", "passage", "settings", "collection_export"):
        assert client.get(pages[name]).status_code == 200
    form = {"apply": "", "label_0": "x", "fluency_low_0": 1, "scope": "all", "neighbours": "1,1", "name": "n"}
    allowed = [name for name, page in pages.items() if client.post(page, form).status_code != 403]
    assert sorted(allowed) == ["check", "collection_export", "send"]
    assert stored() == before


def test_a_passage_cannot_be_reached_through_another_collection(client, collection, colleague):
    client.force_login(colleague)
    own = Collection.objects.create(name="own", owner=colleague)
    assert client.get(url("passage", own, Passage.objects.first())).status_code == 404
    reply = client.post(url("check", own), {"ticked": Translation.objects.first().pk}, follow=True)
    assert "No translation fits" in reply.text


def test_only_the_owner_shares_and_deletes(client, collection, colleague, researcher):
    client.force_login(researcher)
    for role in ("analysts", "editors"):
        client.post(url("share", collection), {"username": "colleague", "role": role})
    assert (list(collection.editors.all()), list(collection.analysts.all())) == ([colleague], [])
    assert (
        "Nobody has this" in client.post(url("share", collection), {"username": "x", "role": "editors"}).text
    )
    client.force_login(colleague)
    assert [client.post(url(name, collection)).status_code for name in ("share", "collection_delete")] == [
        403
    ] * 2
    client.force_login(researcher)
    client.post(url("collection_delete", collection))
    assert not Collection._base_manager.exists() and not Translation.objects.exists()


def test_staff_write_a_collection_by_hand(researcher_client, researcher):
    researcher_client.post(url("collection_add"), {"name": "Mine"})
    collection = Collection.objects.get(owner=researcher)
    researcher_client.post(url("passage_add", collection), {"key": "first", "reference": "One.\r\nTwo."})
    assert "already has" in researcher_client.post(url("passage_add", collection), {"key": "first"}).text
    passage = Passage.objects.get(reference="One.\nTwo.")
    assert (
        url("passage", collection, passage)
        in researcher_client.get(url("collection_change", collection)).text
    )
    researcher_client.post(url("translation_add", collection, passage), {"system": "me", "text": "Uno."})
    assert "Uno" in researcher_client.get(url("collection_change", collection)).text


def test_only_a_changed_text_loses_what_was_measured_on_it(researcher_client, collection):
    measured = {"confirmed": True, "scores": {"bleu": 1.0}, "errors": [{"start": 1, "end": 8}]}
    Translation.objects.update(text=" One\nand two ", **measured)
    translation = Translation.objects.first()
    page, form = (
        url("translation_edit", collection, translation.passage, translation),
        {"system": "a", "label": "good"},
    )
    researcher_client.post(page, {**form, "text": " One\r\nand two ", "fluency": 5})
    assert Translation.objects.values(*measured).get(fluency=5) == measured
    researcher_client.post(page, {**form, "text": "Short"})
    assert Translation.objects.values_list(*measured).get(text="Short") == (None, {}, [])


def test_what_a_study_uses_cannot_be_deleted(researcher_client, researcher):
    study = example()
    Collection.objects.update(owner=researcher)
    translation, before = Translation.objects.get(system="garbled"), stored()
    rows = (study.collection, translation.passage, translation)
    for depth, name in enumerate(("collection_delete", "passage_delete", "translation_delete"), 1):
        reply = researcher_client.post(url(name, *rows[:depth]), follow=True)
        assert "used by 1 study not shared with you" in reply.text and study.title not in reply.text
    study.analysts.add(researcher)
    assert study.title in researcher_client.post(url("collection_delete", study.collection), follow=True).text
    assert stored() == before


def test_a_mark_in_the_plot_lists_its_translations_as_text(researcher_client, collection):
    page = url("collection_change", collection)
    link = re.findall(r'<a href="([^"]+)" tabindex="-1"', researcher_client.get(page).text)[-1]
    reply = researcher_client.get(page + html.unescape(link))
    assert [each.text for each in reply.context["translations"]] == ["<b>A</b> one."]
    assert "<b>A" not in reply.text


@pytest.mark.parametrize(
    "query",
    [
        "fluency=x",
        "fluency=9&fluency=1",
        "shortest=-1",
        "status=x",
        "order=x&page=x",
        "search=%00",
        "match=%00&match=a",
    ],
)
def test_a_mistyped_address_gets_a_page(researcher_client, collection, query):
    for name in ("collection_change", "matches"):
        assert researcher_client.get(f"{url(name, collection)}?{query}", follow=True).status_code == 200


def test_thresholds_are_previewed_before_they_are_applied(researcher_client, collection):
    form, before = {"label_0": "smooth", "fluency_low_0": "85", "label_1": ""}, stored()
    assert "75.00%" in researcher_client.post(url("labels", collection), form).text
    assert (
        "needs at least one bound"
        in researcher_client.post(url("labels", collection), {"label_0": "x", "apply": ""}).text
    )
    assert stored() == before
    reply = researcher_client.post(url("labels", collection), {**form, "apply": ""}, follow=True)
    assert list(Translation.objects.values_list("label", flat=True)) == ["smooth", "smooth", "", "smooth"]
    assert 'value="smooth"' in reply.text


def test_many_labels_are_applied_by_one_job_at_a_time(researcher_client, collection, monkeypatch, slow_jobs):
    monkeypatch.setattr("stimuli.admin.labels.MOST_LABELLED_AT_ONCE", 0)
    address, before = url("labels", collection), stored()
    form = {"label_0": "smooth", "fluency_low_0": "85", "label_1": "", "label_2": "", "apply": ""}
    assert "<progress" in submit(researcher_client, address, form).text
    refused = submit(researcher_client, address, form | {"label_0": "x"}).text
    assert "Labels are being applied" in refused and 'value="x"' in refused
    assert stored() == before
    run_jobs()
    assert Translation.objects.filter(label="smooth").exists()
    assert not Translation.objects.filter(label="x").exists()


def test_context_goes_to_a_collection_of_the_same_team(researcher_client, collection, colleague):
    collection.analysts.add(colleague)
    Collection.objects.create(name="c with context", owner=colleague)
    page = url("extend", collection) + "?match=good&match=misleading"
    reply = researcher_client.post(page, {"scope": "all", "neighbours": "0,1"}, follow=True)
    assert [[each.text for each in found] for found in reply.context["sets"]] == [
        ["<b>A</b> one.\nA two.", "B one.\nB two."]
    ]
    assert "Another 2 had no neighbour" in reply.text
    longer = collection.offshoots.get()
    assert (longer.name, longer.role_of(colleague)) == ("c with context", Role.ANALYST)
    assert Collection.objects.visible_to(colleague).contains(longer)
