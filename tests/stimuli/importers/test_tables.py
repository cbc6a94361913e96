from datetime import timedelta

import pytest
from django.utils import timezone

from analysis.errors import InputError
from analysis.tables import File, Reading, spool
from stimuli.importers import saving
from stimuli.importers.inputs import Inputs
from stimuli.importers.preparing import prepare
from stimuli.importers.saving import CLEARING
from stimuli.models import Collection, Passage, Translation

TABLE = """passage,source,reference,system,translation,label,fluency,adequacy
p1,Hola,Hello,a,Hi,good,90,80
p1,Hola,Hello,b,=Wave,misleading,75,25
p2,Adiós,Goodbye,a,None,,,007
"""
MORE = "id,system,mt,fluency\np1,a,Hi,1\nq,a,b,2\n"


def everything():
    return [list(model._base_manager.values()) for model in (Collection, Passage, Translation)]


def test_a_plain_table_needs_no_mapping(bank):
    assert "2 new passages and 3 new translations" in bank.table(TABLE)
    assert bank.columns("passage", "source", "system", "translation", "label", "fluency", "adequacy") == [
        ("p1", "Hola", "a", "Hi", "good", "90", "80"),
        ("p1", "Hola", "b", "'=Wave", "misleading", "75", "25"),
        ("p2", "Adiós", "a", "None", "", "", "7"),
    ]


def test_a_mapping_overrides_and_switches_off_guesses(bank):
    bank.table(
        "mt,mine,fluency,harm\nx,y,3,high\n", "--map", "translation=MINE", "fluency=", "attribute=harm"
    )
    assert bank.columns("translation", "fluency", "attribute_harm") == [("y", "", "high")]


@pytest.mark.parametrize("table", [TABLE, "source,mt\nYes,Sí\nYes,Sí\nNo,No\n", "translation\nOne\nOne\n"])
def test_importing_twice_changes_nothing(bank, table):
    bank.table(table)
    before = everything()
    assert "0 new, 0 updated" in bank.table(table)
    assert everything() == before


def test_an_export_imports_to_the_same_table(bank):
    bank.table(TABLE, "--languages=es-en", "--map", "passage_attribute=source", "attribute=label")
    bank.run("score_stimuli", "c")
    first = bank.export()
    bank.load(bank.folder / "out.csv", into="copy")
    assert bank.export(name="copy") == first


def test_ids_that_restart_with_each_language_pair_stay_apart(bank):
    bank.table("lp,segid,source,mt\nar-en,1,A,a\nfa-en,1,B,b\n", "--map", "passage=segid")
    assert bank.columns("passage", "source_language", "position") == [
        ("ar-en:1", "ar", "1"),
        ("fa-en:1", "fa", "1"),
    ]


def test_a_later_language_pair_stays_apart_and_can_be_scored(bank):
    for _ in range(2):
        bank.table("lp,segid,source,mt\nar-en,1,A,a\n")
        bank.table("lp,segid,source,mt\nfa-en,1,B,b\n")
    bank.table("lp,segid,fluency\nfa-en,1,20\nar-en,1,10\n")
    assert bank.columns("source", "fluency") == [("A", "10"), ("B", "20")]


def test_ids_that_restart_with_each_document_stay_apart(bank):
    bank.table("doc,id,source,mt\nx,1,A,a\nx,2,B,b\ny,1,C,c\n")
    assert bank.columns("passage", "document", "position") == [
        ("x:1", "x", "1"),
        ("x:2", "x", "2"),
        ("y:1", "y", "1"),
    ]


def test_without_ids_rows_with_one_source_are_one_passage(bank):
    bank.table("source,system,mt\nA,x,1a\nB,x,1b\nA,y,2a\n")
    bank.table("source,system,mt\nB,y,2b\nC,y,2c\n")
    assert bank.columns("passage", "translation") == [
        ("1", "1a"),
        ("1", "2a"),
        ("2", "1b"),
        ("2", "2b"),
        ("3", "2c"),
    ]


def test_a_column_for_each_system_is_recognised(bank):
    bank.table("en,es,first,second\nThe cat,El gato,Un gato,El gata\nA dog,Un perro,El perro,Una perro\n")
    assert bank.columns("system", "translation", "target_language")[:2] == [
        ("first", "Un gato", "es"),
        ("second", "El gata", "es"),
    ]


def test_labels_name_the_systems_when_nothing_else_does(bank):
    bank.table("passage,translation,label\n1,Fine,good\n1,Finely is,poor\n")
    assert bank.columns("system") == [("good",), ("poor",)]


def test_decimal_commas_and_titles_change_nothing(bank):
    bank.table("My data\n\nMT;Fluency Raw\nHello, you;72,5\n")
    assert bank.columns("translation", "fluency") == [("Hello, you", "72.5")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,source,mt\n8,A,a\n8,B,b\n", "line 3: passage “8” has another source on line 2"),
        ("id,source,mt\n8,A,a\n8,A,b\n", "line 3: system “mt” has another translation on line 2"),
        ("id,mt,fluency\n8,a,1\n8,a,2\n", "line 3: system “mt” has another fluency"),
        ("id,mt,fluency\n8,a,1\n9,b,high\n", "line 3: “high” is not a number"),
        ("id,mt,fluency\n8,a,1\n9,b,inf\n", "line 3: “inf” is not a number"),
        ("id,mt\n8,a\n,b\n", "line 3: the passage ID is empty"),
        ("id,mt,fluency\n8,a,1\nTotal,,1\n", "line 3: the row has no text"),
        ("lp,mt\nSpanish,a\n", "line 2: “Spanish” is not a language pair"),
        (f"mt,label\na,{'x' * 51}\n", "line 2: the label is longer than 50"),
        ("id,source,mt\nnew,N,n\np1,Other,a\n", "line 3: passage “p1” has another source in the collection"),
        ("id,system,mt\np1,a,Changed\n", "line 2: system “a” has another translation in the collection"),
        ("id,system,fluency\np1,a,1\np9,a,2\n", "line 3: there is no passage “p9”"),
        ("id,system,fluency\np2,b,1\n", "line 2: passage “p2” has no translation from “b”"),
        ("id,system,fluency\np1,z,1\n", "line 2: none of these systems is known: z"),
        ("id,fluency\np1,1\n", "line 2: passage “p1” has 2 translations"),
        ("x,y\n1,2\n", "no column that is recognised"),
        ("source,mt\n", "no rows"),
    ],
    ids=range(17),
)
def test_a_bad_table_is_refused_by_line_and_changes_nothing(bank, table, message):
    bank.table(TABLE)
    before = everything()
    with pytest.raises(InputError, match=message):
        bank.table(table, name="bad.csv")
    assert everything() == before


@pytest.mark.parametrize(
    ("option", "message"), [("colour=mt", "The fields are"), ("source=absent", "no column “absent”")]
)
def test_a_bad_mapping_is_refused(bank, option, message):
    with pytest.raises(InputError, match=message):
        bank.table(TABLE, "--map", option)


def test_a_later_import_extends_and_updates_in_place(bank):
    bank.table(TABLE, "--licence=CC0", "--provenance=Written for this test.")
    Translation.objects.update(confirmed=True)
    kept = list(Translation.objects.values_list("pk", flat=True))
    bank.table(
        "id,context,system,mt,label,fluency\np1,A door,a,Hi,poor,10\np1,,c,Hey,,\np3,,a,New,,\n", name="u.csv"
    )
    assert list(Translation.objects.values_list("pk", flat=True))[:3] == kept
    assert bank.columns("passage", "context", "translation", "label", "confirmed", "fluency", "adequacy") == [
        ("p1", "A door", "Hi", "poor", "", "10", "80"),
        ("p1", "A door", "'=Wave", "misleading", "1", "75", "25"),
        ("p1", "A door", "Hey", "", "", "", ""),
        ("p2", "", "None", "", "1", "", "7"),
        ("p3", "", "New", "", "", "", ""),
    ]
    assert list(Collection._base_manager.values_list("licence", "provenance")) == [
        ("CC0", "Written for this test.\nImported from t.csv\nImported from u.csv")
    ]


def test_a_preview_saves_nothing(bank):
    assert "Would import" in bank.table(TABLE, "--preview")
    assert everything() == [[], [], []]


def draft_of(collection, text):
    inputs = Inputs(Reading())
    inputs.add(File("t.csv", text.encode()))
    return prepare(collection, inputs)


@pytest.mark.parametrize("name", ["c", "new"])
def test_an_import_is_unseen_until_it_ends_and_leaves_nothing_if_interrupted(bank, name, monkeypatch):
    bank.table(TABLE)
    before, exported = everything(), bank.export()

    def interrupt(*arguments):
        assert Passage.objects.count() > 2
        assert (Collection.objects.count(), bank.export()) == (1, exported)
        raise KeyboardInterrupt

    collection = Collection.objects.filter(name=name).first() or Collection(name=name)
    monkeypatch.setattr(saving, "_take_effect", interrupt)
    with pytest.raises(KeyboardInterrupt):
        saving.save(draft_of(collection, MORE))
    assert everything() == before


def killed_before_taking_effect(name, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(saving, "_take_effect", lambda *arguments: None)
        patched.setattr(saving, "_discard", lambda hidden: None)
        saving.save(draft_of(Collection.objects.filter(name=name).first() or Collection(name=name), MORE))


def test_a_killed_import_shows_nothing_and_running_it_again_clears_what_it_left(bank, monkeypatch):
    bank.table(TABLE)
    exported = bank.export()
    killed_before_taking_effect("c", monkeypatch)
    assert (Collection._base_manager.count(), Collection.objects.count(), bank.export()) == (2, 1, exported)
    bank.table(MORE)
    assert bank.columns("passage", "fluency") == [("p1", "1"), ("p1", "75"), ("p2", ""), ("q", "2")]
    assert list(map(len, everything())) == [1, 3, 4]


def test_any_import_clears_what_another_left_once_it_has_long_been_still(bank, monkeypatch):
    killed_before_taking_effect("other", monkeypatch)
    bank.table(TABLE)
    assert list(map(len, everything())) == [2, 4, 5]
    Collection._base_manager.exclude(staged_at=None).update(staged_at=timezone.now() - timedelta(hours=1))
    bank.table(TABLE)
    assert list(map(len, everything())) == [1, 2, 3]


def test_an_import_that_is_overtaken_by_another_stores_nothing(bank, monkeypatch):
    bank.table(TABLE)
    take_effect = saving._take_effect

    def overtaken(*arguments):
        monkeypatch.setattr(saving, "_take_effect", take_effect)
        bank.table("id,mt\nr,x\n")
        take_effect(*arguments)

    monkeypatch.setattr(saving, "_take_effect", overtaken)
    with pytest.raises(InputError, match="changed during the import"):
        bank.table(MORE)
    assert bank.columns("passage", "fluency") == [("p1", "90"), ("p1", "75"), ("p2", ""), ("r", "")]
    assert list(map(len, everything())) == [1, 3, 4]


def test_an_import_keeps_edits_made_meanwhile_and_refuses_if_its_row_has_gone(bank):
    bank.table(TABLE)
    scores = "id,system,fluency,adequacy\np1,a,1,\np1,b,,2\n"
    first, second = (draft_of(Collection.objects.get(), scores) for _ in range(2))
    Translation.objects.filter(text="Hi").update(adequacy=55)
    saving.save(first)
    assert bank.columns("fluency", "adequacy")[:2] == [("1", "55"), ("75", "2")]
    Translation.objects.filter(system="b").delete()
    with pytest.raises(InputError, match="changed during the import"):
        saving.save(second)


def test_rows_of_one_passage_may_lie_far_apart_and_wait_on_disk(bank, monkeypatch):
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 300)
    monkeypatch.setattr(saving, "ROWS_AT_ONCE", 10)
    for systems in ("ab", "cd"):
        rows = [f"{n},Žluťoučký {n},{system},{system}{n}\n" for system in systems for n in range(30, 0, -1)]
        bank.table("id,source,system,mt\n" + "".join(rows))
    expected = [(f"Žluťoučký {n}", f"{system}{n}") for n in range(30, 0, -1) for system in "abcd"]
    stored = Translation.objects.order_by("passage_id", "id").values_list("passage__source", "text")
    assert list(stored) == expected


def test_problems_are_listed_in_the_order_of_their_lines(bank):
    with pytest.raises(InputError, match=r"(?s)line 4: .*line 5: "):
        bank.table("id,source\na,One\nb,Two\nb,Three\na,Four\n")


def test_of_two_imports_that_add_the_same_id_the_second_is_refused(bank):
    bank.table(TABLE)
    first, second = (draft_of(Collection.objects.get(), f"id,source,mt\nq,{text},x\n") for text in "AB")
    saving.save(first)
    with pytest.raises(InputError, match="changed during the import"):
        saving.save(second)
    assert Passage.objects.get(key="q").source == "A"


def test_export_bounds_are_inclusive_and_may_be_open(bank):
    bank.table(TABLE)
    assert [row["system"] for row in bank.export("--fluency", "75:100", "--adequacy", "0:25")] == ["b"]
    assert len(bank.export("--adequacy", "-1:")) == 3
    with pytest.raises(InputError, match="luency"):
        bank.export("--fluency", "high")


def test_a_label_or_system_in_another_letter_case_is_the_same_one(bank):
    bank.table("mt,system,label\na,NMT,Good\nb,nmt,good\nc,NMT,good\n")
    assert set(bank.columns("system", "label")) == {("NMT", "good")}


def test_upkeep_clears_only_the_imports_that_were_abandoned(db):
    now = timezone.now()
    for name, since in (("killed", now - timedelta(hours=1)), ("running", now), ("finished", None)):
        Collection.objects.create(name=name, staged_at=since).passages.create(key="1")
    for pk in CLEARING.due():
        CLEARING.work(pk)
    assert sorted(Collection._base_manager.values_list("name", flat=True)) == ["finished", "running"]


def test_system_names_that_differ_in_width_or_case_are_one(bank):
    bank.table("id,source,system,translation\n1,Cerrado.,ａｌｐｈａ,Closed.\n2,Abierto.,alpha,Open.\n")
    bank.table("id,source,system,translation\n3,Hola.,ALPHA,Hello.\n")
    bank.table("id,system,adequacy\n1,Ａｌｐｈａ,50\n")
    assert bank.columns("system", "adequacy") == [("alpha", "50"), ("alpha", ""), ("alpha", "")]


def test_a_version_number_is_part_of_a_systems_name(bank):
    bank.table("id,system,mt\n1,Llama-3.1,Hi\n")
    with pytest.raises(InputError, match="none of these systems"):
        bank.table("id,system,adequacy\n1,Llama-3,50\n")


@pytest.mark.parametrize("text", ["Cafe\u0301", "a\u00a0 b\u200b", "ｆｕｌｌ ﬁ", "&amp; <b>"])
def test_a_text_is_stored_as_it_is_written(bank, text):
    bank.table(f"source,mt\n{text},{text}\n")
    lines = bank.file("lines.txt", text)
    bank.load("--source", lines, "--translation", lines, into="lines")
    assert list(Translation.objects.values_list("passage__source", "text")) == [(text, text)] * 2


def test_a_text_with_its_accents_encoded_otherwise_is_the_same_text(bank):
    bank.table("source,system,mt\nCafe\u0301,a,Coffee\nCafé,b,Café\n")
    assert "0 new, 0 updated" in bank.table("source,system,mt\nCafé,b,Cafe\u0301\n")
    assert Passage.objects.count() == 1
