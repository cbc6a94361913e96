import gzip
from xml.etree import ElementTree

import pytest

from analysis.errors import InputError
from stimuli.models import Passage, Translation
from tests.stimuli.importers.wmt import dataset, document, version, zipped

SOURCE = version("src", 'lang="en"', "Fish &amp; chips", "<![CDATA[1 < 2]]>")
SUITE = document("t", version("src", 'lang="en"', "Trap"), attributes='testsuite="traps"')
NEWS = document(
    "d",
    SOURCE,
    version("ref", 'lang="spa" translator="B"', "Pescado frito", "1 &lt; 2."),
    version("ref", 'lang="es" translator="A"', "Pescado con papas", "1 &lt; 2"),
    version("hyp", 'lang="es" system="one"', "Pez y fichas", ""),
    version("hyp", 'language="es" system="two"', "Pescado ñ"),
    version("supplemental", 'type="transcript"', "Not a segment"),
    attributes='domain="food"',
)
XML = dataset('<collection id="general">', NEWS, "</collection>", SUITE)
COLUMNS = ("passage", "source", "reference", "reference_2", "system", "translation")
ROWS = [
    ("1", "Fish & chips", "Pescado con papas", "Pescado frito", "one", "Pez y fichas"),
    ("1", "Fish & chips", "Pescado con papas", "Pescado frito", "two", "Pescado ñ"),
    ("2", "1 < 2", "1 < 2", "1 < 2.", "one", ""),
    ("3", "Trap", "", "", "", ""),
]
SAVED = {
    "set.xml": XML.encode(),
    "windows.xml": XML.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.xml": XML.encode("utf-16"),
    "one line.txt": XML.replace("\n", "").encode(),
    "set.xml.gz": gzip.compress(XML.encode()),
    "set.zip": zipped({"set.xml": XML, "README": "About it"}),
}


@pytest.mark.parametrize("option", [[], ["--source"]])
@pytest.mark.parametrize("name", SAVED)
def test_xml_gives_its_segments_however_it_is_saved_or_given(bank, name, option):
    (bank.folder / name).write_bytes(SAVED[name])
    bank.load(*option, bank.folder / name)
    assert bank.columns(*COLUMNS) == ROWS


def test_documents_domains_paragraphs_and_test_suites_are_kept(bank):
    bank.load(bank.file("s.xml", XML.replace('<seg id="2"><!', '</p><p><seg id="2"><!')))
    fields = ("document", "position", "target_language", "attributes")
    news = {"origlang": "en", "domain": "food", "collection": "general"}
    assert list(Passage.objects.values_list(*fields)) == [
        ("d", 1, "es", news | {"paragraph": "1"}),
        ("d", 2, "es", news | {"paragraph": "2"}),
        ("t", 1, "es", {"origlang": "en", "testsuite": "traps", "paragraph": "1"}),
    ]


def test_later_files_find_their_documents_in_any_order(bank):
    bank.load(bank.file("src.xml", dataset(SUITE, document("d", SOURCE))))
    for _ in range(2):
        said = bank.load(bank.file("set.xml", XML))
    assert "0 new, 0 updated" in said
    bank.load("--translation", bank.file("all.txt", "T\nA\nB\n"))
    bank.load("--translation", bank.file("general.txt", "a\nb\n"))
    found = Translation.objects.filter(system__in=["all", "general"]).order_by("text")
    assert {(each.passage.source, each.text) for each in found} == {
        ("Trap", "T"),
        ("Fish & chips", "A"),
        ("Fish & chips", "a"),
        ("1 < 2", "B"),
        ("1 < 2", "b"),
    }


def test_a_part_that_another_file_is_given_for_comes_from_that_file(bank):
    output = bank.file("o.xml", dataset(document("d", SOURCE, version("hyp", 'system="MT"', "x", "y"))))
    reference = bank.file("mine.txt", "Mío\nMía\n")
    bank.load("--source", bank.file("s.xml", XML), "--reference", reference, f"--translation=ours={output}")
    assert bank.columns("reference", "system") == [("Mío", "ours"), ("Mía", "ours"), ("", "")]


def test_each_target_language_has_its_own_passages(bank):
    source = version("src", 'lang="en"', "Yes")
    both = document("d", source, version("ref", 'lang="deu"', "Ja"), version("ref", 'lang="fr"', "Oui"))
    bank.load(bank.file("s.xml", dataset(both)))
    assert bank.columns("passage", "reference") == [("en-de:1", "Ja"), ("en-fr:1", "Oui")]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
ONE = '<dataset><doc id="d"><src lang="en"><seg id="1">{}</seg></src></doc></dataset>'
REFUSED = {
    "expand without limit": f'<!DOCTYPE dataset [<!ENTITY e0 "ha">{LAUGHS}]>{ONE.format("&e10;")}',
    "declares entities": f'<!DOCTYPE dataset [<!ENTITY e SYSTEM "own.txt">]>{ONE.format("&e;")}',
    "&e; is not defined": f'<!DOCTYPE dataset SYSTEM "own.dtd">{ONE.format("&e;")}',
    "limit of 20 deep": "<dataset>" + "<a>" * 1000,
    "longer than 50,000": ONE.format("long " * 20_000),
    "comment is over the limit": "<dataset><!--" + "long\n" * 2_000_000,
    "line 1: this is not valid XML": ONE.format("B&Q"),
    "<b> stands inside a <seg>": ONE.format("<b>Bold</b>"),
    "not <tmx>": '<?xml version="1.0"?><tmx/>',
    "has no <seg>": dataset(),
    "also has the id 1": XML.replace('id="2"', 'id="1"'),
    "line 14: the source of “d” has no segment 7": XML.replace('"2">1 &lt; 2<', '"7">x<'),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_xml_is_refused_with_the_cause(bank, message, monkeypatch):
    monkeypatch.chdir(bank.folder)
    bank.file("own.txt", "Outside"), bank.file("own.dtd", '<!ENTITY e "Outside">')
    with pytest.raises(InputError, match=message):
        bank.load("--source", bank.file("bad.xml", REFUSED[message]))
    assert not Passage.objects.exists()


def test_wmts_samples_give_what_a_plain_parser_finds(bank, real_data):
    paths = [real_data / "wmt-xml" / name for name in ("sample-src-ref.xml.gz", "sample-hyp.xml.gz")]
    bank.load("--source", paths[0], paths[1])
    texts, outputs = (ElementTree.fromstring(gzip.decompress(path.read_bytes())) for path in paths)

    def segments(root, tag):
        return [(each.text or "").strip() for each in root.iterfind(f".//{tag}//seg")]

    assert [each.source for each in Passage.objects.all()] == segments(texts, "src")
    assert [each.reference for each in Passage.objects.exclude(reference="")] == segments(texts, "ref")
    assert [each.text for each in Translation.objects.all()] == segments(outputs, "hyp")
    assert set(Passage.objects.values_list("source_language", "target_language")) == {("en", "ha")}
