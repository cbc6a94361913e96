import csv
import gzip
import io
import json

import pytest

from analysis.errors import InputError
from analysis.tables import write_xlsx
from stimuli.models import Translation
from tests.stimuli.importers.wmt import ESA, FOLDERS, write

HEADER = "rater,system,passage,kind,from,to,adequacy,docname,whole,spans,began,ended\n"
RIGHT = [("MARKER LINE", ""), ("El ascensor está averiado.", "95"), ("Abierto los lunes.", "10")]
SAVED = {
    "esa.csv": ESA.encode(),
    "header.csv": (HEADER + ESA).encode(),
    "titled.csv": f"Scores\n\n{ESA}".encode(),
    "excel.csv": ESA.replace(",", ";").replace(".5", ",5").replace("False", "FALSE").encode("utf-8-sig"),
    "unicode.txt": ESA.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "esa.csv.gz": gzip.compress(ESA.encode()),
}


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("name", [*SAVED, "esa.xlsx"])
def test_scores_land_on_their_own_sentences(bank, name, together):
    path, texts = bank.folder / name, write(bank.folder, FOLDERS)
    if name in SAVED:
        path.write_bytes(SAVED[name])
    else:
        first, *rest = csv.reader(io.StringIO(ESA))
        write_xlsx(path, {"scores": (first, rest)})
    if not together:
        bank.load(*texts)
    said = bank.load(path, *(texts if together else []))
    assert bank.columns("translation", "adequacy") == RIGHT
    assert "“El ascensor está averiado.” adequacy 95" in said
    assert "damaged copies (1 row)" in said
    assert "0 new, 0 updated" in bank.load(path)


def test_the_numbering_and_the_scale_can_be_changed(bank):
    bank.load(*write(bank.folder, FOLDERS))
    said = bank.table(ESA, "--preview")
    assert "If that is wrong, use --numbering" in said
    bank.table(ESA, "--numbering=1", "--scale=fluency")
    assert bank.columns("fluency", "adequacy") == [("95", ""), ("10", ""), ("", "")]


@pytest.fixture
def texts(bank):
    """A canary line, and then two documents of two segments each."""
    files = {
        "sources/en-es.txt": "CANARY GUID\nA\nB\nC\nD\n",
        "documents/en-es.docs": "canary\tcanary\n" + "news\tx\n" * 2 + "news\ty\n" * 2,
        "system-outputs/en-es/one.txt": "CANARY GUID\na\nb\nc\n😀 Mal dicho\n",
        "system-outputs/en-es/two.txt": "CANARY GUID\na\nb2\nc2\nd2\n",
    }
    bank.load(*write(bank.folder, files))


def esa(number, score, document, *, rater="r", system="one", kind="TGT", pair="eng,spa", spans=(), ended=9):
    cell = json.dumps(list(spans)).replace('"', '""')
    return f'{rater},{system},{number},{kind},{pair},{score},{document},False,"{cell}",1,{ended}\n'


def da(number, score, document, whole=False):
    return f"r,one,{number},TGT,eng,spa,{score},{document},{whole},1,2\n"


def scores():
    return dict(Translation.objects.exclude(adequacy=None).values_list("text", "adequacy"))


@pytest.mark.parametrize(
    "export",
    [
        esa(2, 20, "x") + esa(3, 30, "y"),
        esa(1, 20, "x") + esa(2, 30, "y"),
        da(2, 20, "x") + da(1, 30, "y") + da(3, 99, "y", whole=True),
        da(1, 20, "x") + da(0, 30, "y"),
        da(0, 20, "x#2-2") + da(0, 30, "y#1-2"),
        "r,one,2,TGT,eng,spa,20,1,2\nr,one,3,TGT,eng,spa,30,1,2\n",
    ],
    ids=["2024", "2024 before its correction", "2023", "2021", "2022", "no documents"],
)
def test_each_years_numbering_is_recognised(bank, texts, export):
    bank.table(export)
    assert scores() == {"b": 20, "c": 30}


def test_rows_are_left_out_as_wmt_does(bank, texts):
    rows = [
        esa(1000001, 0, "ende-tutorial1", system="ende-tutorial1"),
        esa(1, 80, "x", ended=100),
        esa(1, 1, "x", ended=99),
        esa(1, 60, "x", rater="other"),
        esa(1, 2, "x#dup", ended=200),
        esa(1, 3, "x#incomplete", ended=200),
        esa(1, 4, "x#bad", kind="BAD", ended=200),
        esa(2, 5, "x#bad"),
        esa(0, 6, "canary"),
        esa(3, 7, "y", pair="eng,jpn"),
        esa(9, 8, "z"),
        esa(3, 40, "y"),
        esa(3, 60, "y", system="refA"),
    ]
    said = bank.table("".join(rows))
    assert scores() == {"a": 70, "c": 40}
    # With the reference's 60, the rater's scores have a mean of 60 and a standard deviation of 20.
    assert Translation.objects.get(text="c").adequacy_z == pytest.approx(-1)
    for reason in ("tutorials (1", "fill up a batch (2", "changed later (1", "en-ja (1", "refA (1"):
        assert reason in said


def test_the_latest_score_counts_in_whichever_file_it_is(bank, texts):
    bank.load(bank.file("a.csv", esa(1, 80, "x", ended=20)), bank.file("b.csv", esa(1, 5, "x", ended=10)))
    assert scores() == {"a": 80}


def test_systems_that_were_rated_together_share_the_score(bank, texts):
    bank.table(esa(1, 80, "x", system="one+two"))
    assert list(Translation.objects.filter(adequacy=80).values_list("system", flat=True)) == ["one", "two"]


def test_spans_include_their_end_and_count_utf16_units(bank, texts):
    word = {"start_i": 3, "end_i": 5, "severity": "major", "error_type": None}
    omission = {
        "start_i": "missing",
        "end_i": "missing",
        "severity": "minor",
        "error_type": ["Accuracy", "Gap"],
    }
    rows = esa(4, 0, "y", spans=[{**word, "start_i": 0}], ended=1) + esa(4, 30, "y", spans=[word, omission])
    for _ in range(2):
        assert "errors “Mal”, a gap" in bank.table(rows)
    assert Translation.objects.get(adequacy=30).errors == [
        {"start": 2, "end": 5, "severity": "major", "rater": "r"},
        {"start": 11, "end": 11, "category": "Accuracy/Gap", "severity": "minor", "rater": "r"},
    ]


def test_a_rare_span_past_the_end_is_left_out_and_counted(bank, texts):
    spans = [{"start_i": 0, "end_i": 0}] * 30 + [{"start_i": 0, "end_i": 7}]
    assert "left out 1 error span past the end" in bank.table(esa(1, 50, "x", spans=spans))
    assert len(Translation.objects.get(adequacy=50).errors) == 30


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (esa(1, 5, "x") + esa(4, 5, "y") + esa(4, 5, "x"), "line 3: there is no segment 4 in “x”"),
        (esa(1, 500, "x"), "line 1: the score “500” is not from 0 to 100"),
        (esa(1, 5, "x", spans=[{"start_i": 0, "end_i": 7}]), "line 1: .* ends after the text “a”"),
        (esa(1, 5, "x", system="absent"), "No score is for a translation"),
        (esa(1, 5, "x", pair="eng,deu"), "the pair en-de"),
    ],
)
def test_scores_that_do_not_fit_are_refused(bank, texts, export, message):
    with pytest.raises(InputError, match=message):
        bank.table(export)
    assert not scores()


def test_scores_need_texts_and_numbers_within_documents_need_documents(bank):
    with pytest.raises(InputError, match="scores but no texts"):
        bank.table(ESA)
    bank.load(*write(bank.folder, FOLDERS))
    with pytest.raises(InputError, match="numbered within each document"):
        bank.table(da(1, 5, "x") + da(1, 5, "y"))


def test_a_plain_table_of_scores_may_count_from_zero(bank):
    bank.load(*write(bank.folder, FOLDERS))
    bank.table("id,score\n1,95\n2,10\n", "--numbering=0")
    assert bank.columns("translation", "adequacy") == RIGHT
    bank.table("id,score\n0,1\n1,2\n2,3\n", "--scale=fluency")
    assert bank.columns("fluency") == [("1",), ("2",), ("3",)]
