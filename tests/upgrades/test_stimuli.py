"""Collections as 0.1.0 stored them, with longer texts tied to their parts only by name."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from stimuli.models import Collection, Passage, Translation
from stimuli.selection.editing import edit_translation
from stimuli.selection.extending import extend
from surveys.draft.drafts import whole_draft
from surveys.studyfile.dumping import dump
from tests.studies import example

RELEASED = [("stimuli", "0002_move_uploads")]


@pytest.fixture
def upgraded(transactional_db, researcher, colleague):
    executor = MigrationExecutor(connection)
    executor.migrate(RELEASED)
    collections = executor.loader.project_state(RELEASED).apps.get_model("stimuli", "Collection").objects
    bank = collections.create(name="c", owner_id=researcher.pk)
    for position, word in enumerate(("one", "two")):
        passage = bank.passages.create(
            key=word, reference=f"R {word}.", position=position, source_language="zho-hans"
        )
        for system, label in (("a", "good"), ("b", "misleading")):
            passage.translations.create(system=system, text=f"{system} {word}.", label=label)
    longer = collections.create(name="c with context", owner_id=researcher.pk)
    longer.editors.add(colleague.pk)
    passage = longer.passages.create(key="one (-0 +1)", reference="R one.\nR two.")
    marks = [{"start": 0, "end": 1}]
    passage.translations.create(system="a", text="a one.\na two.", label="good", confirmed=True, errors=marks)
    passage.translations.create(system="b", text="Since edited.\nb two.", label="misleading")
    passage.translations.create(system="mine", text="Typed here.", label="disfluent")
    passage = longer.passages.create(key="two (-1 +0)", reference="R one.\nR two.")
    passage.translations.create(system="a", text="Made false.\na two.", label="misleading")
    passage.translations.create(system="b", text="b one.\nb two.", label="misleading")
    twice = collections.create(name="c with context joined", owner_id=researcher.pk)
    passage = twice.passages.create(key="one (-0 +1)+two (-1 +0)")
    passage.translations.create(system="a+b", text="a one.\na two.\nb one.\nb two.")
    renamed = collections.create(name="My stories", owner_id=researcher.pk)
    renamed.passages.create(key="First story")
    passage = renamed.passages.create(key="two+one", reference="R two.\nR one.")
    passage.translations.create(system="a+b", text="a two.\nb one.", label="mixed")
    unrelated = collections.create(name="c joined", owner_id=researcher.pk)
    unrelated.passages.create(key="x+y").translations.create(system="a", text="Typed.")
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def test_longer_texts_find_their_parts_and_follow_their_collection(upgraded, colleague):
    assert dict(Collection.objects.values_list("name", "root__name")) == {
        "c": None,
        "c with context": "c",
        "c with context joined": "c",
        "My stories": "c",
        "c joined": None,
    }
    assert Passage.objects.get(key="one").source_language == "zh-Hans"
    assert not Collection.objects.visible_to(colleague)
    stale = Translation.objects.get(text__startswith="Since")
    assert (stale.label, stale.attributes) == ("", {"former_label": "misleading"})
    joined = Translation.objects.get(label="mixed")
    assert [part.translation.text for part in joined.composite.parts.all()] == ["a two.", "b one."]

    centre, whole = Translation.objects.get(text="a one."), Translation.objects.get(confirmed=True)
    assert extend([centre], 0, 1) == [whole]
    whole.refresh_from_db()
    assert (whole.label, whole.confirmed, len(whole.errors)) == ("good", True, 1)
    edit_translation(centre, {"label": "dull"})
    whole.refresh_from_db()
    assert (whole.label, whole.confirmed) == ("dull", None)


def test_a_label_that_was_typed_for_a_longer_text_stays(upgraded):
    typed = Translation.objects.filter(text__in=["Typed here.", "Made false.\na two."])
    assert [each.label for each in typed] == ["disfluent", "misleading"]


def test_a_draft_that_has_lost_access_gets_a_copy(transactional_db, researcher, colleague):
    study = example()
    bank, study.collection, study.owner = study.collection, None, colleague
    study.save()
    Collection.objects.update(owner=researcher)
    before = dump(whole_draft(study))
    MigrationExecutor(connection).migrate([("stimuli", "0004_find_parts")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    bank.delete()
    assert dump(whole_draft(study)) == before
    assert Collection.objects.get().owner == colleague


def test_passages_named_with_three_letter_codes_are_found_by_a_later_import(bank):
    table = "id,lp,source,system,mt\n1,deu-eng,Eins,{0},One\n1,zho_Hans-eng,一,{0},One\n"
    bank.table(table.format("a"))
    Passage.objects.filter(key="de-en:1").update(key="deu-eng:1")
    Passage.objects.filter(key="zh-Hans-en:1").update(key="zho-Hans-eng:1")
    bank.table(table.format("b"))
    assert {each.key: each.translations.count() for each in Passage.objects.all()} == {
        "deu-eng:1": 2,
        "zho-Hans-eng:1": 2,
    }
