"""An exported collection comes back whole."""

import csv
import io
import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analysis.errors import InputError
from stimuli.admin.frame import page_url
from stimuli.models import Collection, Composite, Translation
from tests.csvfiles import rows_of

WORDS = [
    "cat",
    "=1+1",
    "-1",
    "NA",
    "007",
    "1,5",
    "e\u0301",
    "猫",
    "😀",
    '"',
    "'",
    "a\nb",
    "c\r\nd",
    " ",
    ";",
    "\t",
]
SCORES = ["bleu", "COMET", "mqm", "label", "details", "attribute_x", "reference_2", "x_settings"]
RELEASED = (
    "passage,source,reference,system,translation,label,fluency,adequacy,fluency_z,adequacy_z,confirmed,"
    "source_language,target_language,document,position,context,bleu,mqm,attribute_harm,bleu_settings,ratings,errors\n"
    '1,Uno.,One.,a,Two.,good,90,10,,,0,es,en,d,1,,12.5,5,low,tok:13a,"{""mqm"": {""r"": 5}}",'
    '"[{""start"": 0, ""end"": 3}]"\n'
)


def fill(collection, chance):
    def text():
        return " ".join(chance.choices(WORDS, k=chance.randrange(4)))

    def some(names, value):
        return {name: value() for name in names if chance.random() < 0.4}

    def number():
        return round(chance.uniform(-100, 100), chance.randrange(6))

    def attributes():
        return some(
            ["harm", "Genre", "a_settings"], lambda: chance.choice([text(), number(), 3, True, False])
        )

    for key in chance.sample(["1", "01", "1.0", "a", "A", "x:y", "=z", "NA"], 6):
        passage = collection.passages.create(
            key=key,
            **some(["source", "reference", "context", "document"], text),
            **some(["source_language", "target_language"], lambda: chance.choice(["en", "pt-BR", "ENG"])),
            position=chance.choice([None, 0, 7]),
            extra_references=[text() for _ in range(chance.randrange(3))],
            attributes=attributes(),
            suggestions=chance.choice(["", '{"a": "=b ' * 6000]),
            origin=some(["passage", "reference"], text),
        )
        for system in chance.sample(["a", "A", "edited", "7"], chance.randrange(4)):
            words = text()
            span = {"start": 0, "end": len(words), **some(["category", "severity", "rater"], text)}
            passage.translations.create(
                system=system,
                text=words,
                label=chance.choice(["", "good", "Good"]),
                confirmed=chance.choice([None, True, False]),
                **some(["fluency", "adequacy", "fluency_z", "adequacy_z"], number),
                ratings=some(["adequacy", "mqm"], lambda: {"r1": number(), "r 2": 0}),
                scores=some(SCORES, number),
                score_settings=some(["bleu", "mqm", "alignments"], lambda: "nrefs:1|tok:13a"),
                segment_scores=some(["qe"], lambda: [number(), number()]),
                **some(["errors"], lambda span=span: [span]),
                **some(["source_errors"], lambda: [{"start": 0, "end": 0}]),
                **some(["words", "source_words", "alignments"], lambda: [[0, 0]]),
                word_tags=chance.choice([[], ["OK", "BAD", "OK"]]),
                attributes=attributes(),
                origin=some(["system", "text"], text),
            )


def contents(name):
    def plain(rows):
        return [{key: value for key, value in row.items() if not key.endswith("id")} for row in rows.values()]

    collection = Collection.objects.get(name=name)
    about = [collection.provenance, collection.licence, collection.label_rules, collection.system_scores]
    return about, plain(collection.passages), [plain(each.translations) for each in collection.passages.all()]


def made(seed):
    collection = Collection.objects.create(
        name="c",
        provenance="Simulated.\nImported from a.csv",
        licence="CC0",
        label_rules=[{"label": "good", "bounds": {"adequacy": {"low": 75.0, "high": None}}}],
        system_scores=[
            {"system": "a", "languages": "", "collection_size": 9, "scores": {"bleu": 1.5}, "settings": {}}
        ],
    )
    fill(collection, random.Random(seed))
    return collection


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("seed", range(8))
def test_any_collection_comes_back_whole(bank, seed, suffix):
    made(seed)
    before, path = contents("c"), bank.folder / f"out.{suffix}"
    bank.run("export_stimuli", "c", f"--out={path}")
    bank.load(path, into="copy")
    assert contents("copy") == before
    assert "0 new, 0 updated" in bank.load(path)
    assert contents("c") == before


def test_it_comes_back_whole_in_admin(bank, admin_client):
    download = admin_client.get(page_url(made(0), "collection_export")).getvalue()
    url = reverse("admin:stimuli_collection_import")
    address = admin_client.post(url, {"files": SimpleUploadedFile("copy.csv", download)})["Location"]
    preview = admin_client.get(address)
    assert "a collection that TrustSurvey exported" in preview.text
    admin_client.post(address, {**dict(preview.context["form"].data.lists()), "confirm": "yes"})
    assert contents("copy") == contents("c")


def test_an_export_by_the_first_release_imports_with_its_verdicts_and_marks(bank):
    bank.table(RELEASED)
    row = Translation.objects.get()
    assert (row.text, row.confirmed, row.adequacy, row.passage.position) == ("Two.", False, 10, 1)
    assert (row.scores, row.score_settings) == ({"bleu": 12.5}, {"bleu": "tok:13a"})
    assert (row.ratings, row.errors, row.attributes) == (
        {"mqm": {"r": 5}},
        [{"start": 0, "end": 3}],
        {"harm": "low"},
    )


def test_a_header_in_other_case_and_spacing_reads_the_same(bank):
    header, _, rows = RELEASED.partition("\n")
    bank.table(RELEASED)
    retyped = header.title().replace("_", " ").replace("Bleu", "bleu").replace("Harm", "harm")
    bank.table(f"{retyped}\n{rows}", into="copy")
    assert contents("copy") == contents("c")


def changed_export(bank, **cells):
    bank.table(RELEASED)
    bank.export()
    [row] = rows_of(bank.folder / "out.csv")
    writer = csv.DictWriter(text := io.StringIO(), list(row | cells), lineterminator="\n")
    writer.writeheader()
    writer.writerow(row | cells)
    return text.getvalue()


def test_a_label_changed_in_a_spreadsheet_loses_its_verdict(bank):
    report = bank.table(changed_export(bank, label="misleading", bleu="3", notes="Look again"), into="copy")
    row = Translation.objects.get(passage__collection__name="copy")
    assert (row.label, row.confirmed, row.scores) == ("misleading", None, {"bleu": 3})
    assert "columns not used: notes" in report


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"translation": "Six."}, "line 2: a text has changed since the export"),
        ({"details": "{"}, "line 2: the column “details” cannot be read"),
        ({"errors": '[{"start": 0, "end": 99}]'}, "outside its text"),
        ({"confirmed": "maybe"}, "not 1, 0 or empty"),
        ({"position": "1.5"}, "not a whole number"),
        ({"passage": "Total", "system": "", "translation": "", "details": ""}, "the system is empty"),
        ({"bleu": "high"}, "“bleu” must hold numbers"),
    ],
)
def test_a_damaged_export_imports_nothing(bank, cells, message):
    with pytest.raises(InputError, match=message):
        bank.table(changed_export(bank, **cells), into="copy")
    assert Collection._base_manager.count() == 1


def test_an_imported_label_reaches_the_longer_texts(bank):
    bank.table("passage,translation,label\n1,One.,good\n2,Two.,good\n")
    bank.run("extend_stimuli", "c", "--search=One")
    bank.table("passage,system,label\n1,mt,misleading\n")
    assert Translation.objects.get(text="One.\nTwo.").label == "misleading"


@pytest.mark.parametrize("cells", [{"context": "Nobody saw this."}, {"translation": "Six.", "details": ""}])
def test_a_verdict_is_not_imported_for_a_text_that_raters_did_not_see(bank, cells):
    bank.table(changed_export(bank, **cells), into="copy")
    assert Translation.objects.get(passage__collection__name="copy").confirmed is None


def test_an_import_does_not_change_a_context(bank):
    bank.table("passage,translation,context\n1,One.,At sea.\n")
    with pytest.raises(InputError, match="has another context in the collection"):
        bank.table("passage,translation,context\n1,One.,On land.\n")


@pytest.fixture
def exported(bank):
    """The files of a collection and of the longer texts that were made from it."""
    bank.table("passage,translation,label,adequacy\n1,One.,good,90\n2,Two.,good,80\n3,Three.,good,70\n")
    bank.run("extend_stimuli", "c", "--search=T", "--after=0")
    bank.run("join_stimuli", "c with context", "2 (-1 +0)", "3 (-1 +0)")
    Translation.objects.filter(text="One.\nTwo.").update(confirmed=True)
    files = {name: bank.folder / f"{name}.csv" for name in ("c", "c with context", "c with context joined")}
    for name, path in files.items():
        bank.run("export_stimuli", name, f"--out={path}")
    return files


def longer(name):
    rows = Translation.objects.filter(passage__collection__name=name)
    return [(each.label, each.confirmed, each.segment_scores["adequacy"]) for each in rows]


def test_longer_texts_come_back_tied_to_their_parts(exported, bank):
    before = [contents(name) for name in exported]
    Collection.objects.all().delete()
    # Admin names a collection after its file.
    names = ["c", "c-with-context", "c-with-context-joined"]
    for name, path in zip(names, exported.values(), strict=True):
        report = bank.load(path, into=name)
    assert "will follow their parts in “c-with-context”" in report
    assert [contents(name) for name in names] == before
    bank.table("passage,system,label,adequacy\n3,mt,misleading,5\n")
    assert longer(names[1]) == [("good", True, [90, 80]), ("misleading", None, [80, 5])]
    assert longer(names[2]) == [("", None, [90, 80, 80, 5])]
    bank.run("extend_stimuli", "c", "--search=T", "--after=0")
    assert (Collection.objects.count(), Composite.objects.count()) == (3, 3)


@pytest.mark.parametrize("is_deleted", [True, False])
def test_an_older_export_of_longer_texts_agrees_with_their_parts(exported, bank, is_deleted):
    if is_deleted:
        Collection.objects.filter(name="c with context").delete()
    bank.table("passage,system,label,adequacy\n2,mt,misleading,5\n")
    bank.load(exported["c with context"], into="c with context")
    assert longer("c with context") == [("misleading", None, [90, 5]), ("good", None, [5, 70])]


def test_longer_texts_stand_alone_without_their_parts(exported, bank):
    assert "will stand alone" in bank.load(exported["c with context"], into="copy")
    bank.table("passage,translation\n1,Uno.\n2,Dos.\n3,Tres.\n", into="other")
    bank.load(exported["c with context"], into="other with context")
    assert not Collection.objects.filter(name__in=["copy", "other with context"]).exclude(root=None)


def test_an_import_is_never_tied_to_someone_elses_collection(exported, researcher_client, colleague):
    Collection.objects.filter(name="c with context").delete()
    Collection.objects.update(owner=colleague)
    file = SimpleUploadedFile("c-with-context.csv", exported["c with context"].read_bytes())
    address = researcher_client.post(reverse("admin:stimuli_collection_import"), {"files": file})["Location"]
    form = researcher_client.get(address).context["form"]
    researcher_client.post(address, {**dict(form.data.lists()), "confirm": "yes"})
    assert Collection.objects.get(name="c-with-context").root is None


def test_an_export_that_has_lost_a_column_is_refused(bank):
    with pytest.raises(InputError, match="without these columns: fluency_z"):
        bank.table(changed_export(bank).replace("fluency_z", "notes"), into="copy")
