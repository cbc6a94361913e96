import pytest

from surveys.admin.frame import page_url
from surveys.models import Item
from tests.studies import draft
from tests.surveys.tasks.correction.study import STUDY, edit, work
from tests.workspace.saving.tabs import Tab

pytestmark = pytest.mark.django_db


def test_a_gold_standard_that_was_saved_meanwhile_is_not_lost_unseen(admin_client):
    study, items = draft(STUDY), Item.objects.filter(key="a")
    items.update(gold={})
    url = page_url(study, "gold", items.get().pk)
    mine, theirs, remover = (Tab(admin_client, url, "_seen") for _ in range(3))
    words = mine.values["wording"]
    theirs.save({"work": work([edit(1, "ve", "Tense")], "Ella ve la la blanco casa Juan .")})
    saved = items.get().gold
    unchanged = work([], "Ella vio la la blanco casa Juan .")
    for tab, sent in ((mine, {"work": unchanged}), (remover, {"forget": "yes"})):
        assert "saved work that this would undo" in tab.send(sent).text
    assert (items.get().gold, mine.values["wording"]) == (saved, words)
    mine.save()
    assert items.get().gold["correction"][0]["operations"] == []
