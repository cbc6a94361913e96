import pytest

from analysis.errors import InputError
from stimuli.models import Collection, Passage, Translation
from tests.stimuli.importers.wmt import FOLDERS, write, zipped

TWO_LINES = {name: text.removeprefix("MARKER LINE\n") for name, text in FOLDERS.items()}
GERMAN = {
    "sources/en-de.txt": "Push.\n",
    "references/en-de.refA.txt": "Drücken.\n",
    "references/en-de.refB.txt": "Stoßen.\n",
    "system-outputs/en-de/Beta-3.5.txt": "Ziehen.\n",
}


@pytest.mark.parametrize("given", ["files", "folder", "subfolders", "zip", "loose files"])
def test_the_file_in_sources_is_the_source(bank, given):
    paths = write(bank.folder / "txt", TWO_LINES)
    (bank.folder / "txt.zip").write_bytes(zipped({f"txt/{name}": text for name, text in TWO_LINES.items()}))
    arguments = {
        "files": paths,
        "folder": [bank.folder / "txt"],
        "subfolders": [path.parent for path in paths],
        "zip": [bank.folder / "txt.zip"],
        "loose files": [bank.file(path.name, path.read_text("utf-8")) for path in paths],
    }
    bank.load(*arguments[given])
    assert bank.columns("source", "reference", "system", "translation", "target_language") == [
        (
            "The lift is out of order.",
            "El ascensor no funciona.",
            "Alpha",
            "El ascensor está averiado.",
            "es",
        ),
        ("Closed on Mondays.", "Cerrado los lunes.", "Alpha", "Abierto los lunes.", "es"),
    ]


def test_language_pairs_stay_apart_and_later_output_finds_its_own(bank):
    write(bank.folder / "txt", TWO_LINES | GERMAN)
    bank.load(bank.folder / "txt")
    bank.load(*write(bank.folder, {"system-outputs/en-de/Late.txt": "Drück.\n"}))
    assert "0 new, 0 updated" in bank.load(bank.folder / "txt")
    assert bank.columns("passage", "system", "reference_2") == [
        ("en-de:1", "Beta-3.5", "Stoßen."),
        ("en-de:1", "Late", "Stoßen."),
        ("en-es:1", "Alpha", ""),
        ("en-es:2", "Alpha", ""),
    ]
    with pytest.raises(InputError, match="several language pairs"):
        bank.load("--translation", bank.file("mine.txt", "Eins\n"))


def test_languages_pick_one_pair_of_several(bank):
    write(bank.folder / "txt", TWO_LINES | GERMAN)
    with pytest.raises(InputError, match=r"no en-fr .* only en-de, en-es"):
        bank.load(bank.folder / "txt", "--languages=en-fr")
    bank.load(bank.folder / "txt", "--languages=eng-deu")
    assert bank.columns("passage", "translation") == [("1", "Ziehen.")]


DOCUMENTS = {
    "documents/en-es.docs": "canary\tcanary\nsigns\tdoc-a\nsigns\tdoc-a\n",
    "metadata/en-es.jsonl": '{"domain": "canary", "docid": "canary"}\n'
    + '{"domain": "signs", "docid": "doc-a"}\n' * 2,
}


@pytest.mark.parametrize("names", [list(DOCUMENTS)[:1], list(DOCUMENTS)[1:], list(DOCUMENTS)])
@pytest.mark.parametrize("later", [False, True])
def test_documents_and_domains_come_from_either_file(bank, names, later):
    texts, lists = write(bank.folder, FOLDERS), write(bank.folder, {name: DOCUMENTS[name] for name in names})
    assert "marker line is kept" in bank.load(*texts, *([] if later else lists))
    bank.load(*lists)
    assert bank.columns("document", "position", "passage_attribute_domain") == [
        ("canary", "1", "canary"),
        ("doc-a", "1", "signs"),
        ("doc-a", "2", "signs"),
    ]


def test_the_names_of_earlier_years_give_systems_and_languages(bank):
    files = {
        "sources/generaltest2023.he-en.src.he": "שלום\n",
        "references/generaltest2023.he-en.ref.refA.en": "Hello\n",
        "system-outputs/generaltest2023.he-en.hyp.test-2023.v2.en": "Peace\n",
        "metainfo/generaltest2023.he-en.meta.jsonl": '{"domain": "news", "docid": "d"}\n',
    }
    bank.load(*write(bank.folder, files))
    assert bank.columns("source_language", "document", "reference", "system") == [
        ("he", "d", "Hello", "test-2023.v2")
    ]


def test_a_whole_repository_gives_each_test_set_once(bank):
    files = {f"wmt/{form}/{name}": text for form in ("txt", "txt-ts") for name, text in TWO_LINES.items()}
    files |= {f"wmt/txt/system-outputs/en-es/s{number}.txt": "a\nb\n" for number in range(20)}
    (bank.folder / "wmt.zip").write_bytes(zipped(files | {"wmt/README.md": "Hello", "wmt/tools.py": "pass"}))
    said = bank.load(bank.folder / "wmt.zip")
    assert "en-es: the source, 1 reference, 21 systems" in said
    assert "files not used: wmt/README.md" in said
    assert len(said.splitlines()) < 12
    assert (Translation.objects.count(), Collection.objects.get().provenance) == (42, "Imported from wmt.zip")


def test_a_short_output_is_refused_with_its_folder(bank):
    write(bank.folder / "txt", TWO_LINES | {"system-outputs/en-es/Short.txt": "Uno\n"})
    with pytest.raises(InputError, match=r"txt/system-outputs/en-es/Short.txt has 1"):
        bank.load(bank.folder / "txt")
    assert not Passage.objects.exists()


def test_the_score_lists_of_mt_metrics_eval_follow_the_lines(bank):
    scores = {
        "human-scores/en-es.esa.seg.score": "Other\t1\nOther\t2\nAlpha\tNone\nAlpha\t10\n",
        "human-scores/en-es.esa.sys.score": "Alpha\t10\n",
        "human-scores/en-es.mqm.seg.score": "Alpha\t-0.1\nAlpha\t-5\n",
        "metric-scores/en-es/COMET-refA.seg.score": "Alpha\t0.900\nAlpha\t0.250\n",
    }
    *_, metric = write(bank.folder / "wmt24", TWO_LINES | scores)
    assert "Other (2 rows)" in bank.load(bank.folder / "wmt24")
    bank.load(metric)
    assert bank.columns("adequacy", "mqm", "comet_refa") == [("", "0.1", "0.9"), ("10", "5", "0.25")]
    with pytest.raises(InputError, match="has 1 scores and the collection has 2"):
        bank.load(bank.file("en-es.da.seg.score", "Alpha 3\n"))


def test_flores_names_give_the_languages(bank):
    source, reference = bank.file("eng_Latn.devtest", "Hello\n"), bank.file("devtest.zho_Hans", "你好\n")
    bank.load("--source", source, "--reference", reference)
    bank.table("eng_Latn,arb_Arab\nGood morning,صباح الخير\n", into="table")
    assert list(Passage.objects.values_list("source_language", "target_language")) == [
        ("en", "zh-Hans"),
        ("en", "ar"),
    ]
