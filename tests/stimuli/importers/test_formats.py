import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import InputError
from stimuli.importers.tables.mqm import marked_spans, unmarked
from stimuli.importers.tags import locate
from stimuli.models import Collection, Passage, Translation


def sgml(kind, *documents, system="ref"):
    body = "".join(
        f'<doc sysid="{system}" docid="{name}" genre="news">\n'
        + "".join(f'<seg id="{number}">{text}</seg>\n' for number, text in enumerate(texts, 1))
        + "</doc>\n"
        for name, *texts in documents
    )
    return f'<{kind} setid="x" srclang="any" trglang="en">\n{body}</{kind}>\n'


def test_parallel_files_are_joined_by_line(bank):
    source, first, second = (
        bank.file(n, t) for n, t in [("a.de", "Ja\nNein\n"), ("b", "Yes\nNo"), ("c", "Aye\nNay\n\n")]
    )
    output = bank.file("d", "\nN\n")
    bank.load("--source", source, "--reference", first, "--reference", second, f"--translation=x={output}")
    bank.load("--translation", bank.file("later.txt", "Yo\nNope\n"))
    assert bank.columns(
        "passage", "source", "reference", "reference_2", "system", "translation", "source_language"
    ) == [
        ("1", "Ja", "Yes", "Aye", "x", "", "de"),
        ("1", "Ja", "Yes", "Aye", "later", "Yo", "de"),
        ("2", "Nein", "No", "Nay", "x", "N", "de"),
        ("2", "Nein", "No", "Nay", "later", "Nope", "de"),
    ]


def test_files_of_unequal_length_are_refused(bank):
    source, output = bank.file("src.txt", "a\nb\nc\n"), bank.file("sys.txt", "a\nb\n")
    with pytest.raises(InputError, match=r"src.txt, line 3: .* has 3 segments and sys.txt has 2"):
        bank.load(source, output)
    assert not Collection.objects.exists()
    bank.load("--source", source)
    with pytest.raises(InputError, match="2 segments and the collection has 3"):
        bank.load("--translation", output)


def test_sgml_is_joined_with_outputs_and_scores_numbered_over_the_file(bank):
    said = bank.load(
        bank.file("ad-seg-scores.csv", "SYS SID RAW.SCR Z.SCR N \none 3 63 -0.5 2 \nabsent 1 5 1 1 \n"),
        bank.file("src.cs.sgm", sgml("srcset", ("d1", "A", "B"), ("d2", "C"))),
        bank.file("ref.en.sgm", sgml("refset", ("d2", "c"), ("d1", "B&Q &copy <3", "x &amp; y"))),
        bank.file("newstest2016.one.4361.cs-en", "1\n2\n3\n"),
        bank.file("two.sgm", sgml("tstset", ("d1", "i", "ii"), ("d2", "iii"), system="two")),
    )
    assert "absent (1 row)" in said
    fields = ("key", "document", "position", "reference", "source_language", "target_language")
    assert list(Passage.objects.values_list(*fields)) == [
        ("1", "d1", 1, "B&Q &copy <3", "cs", "en"),
        ("2", "d1", 2, "x & y", "cs", "en"),
        ("3", "d2", 1, "c", "cs", "en"),
    ]
    assert bank.columns("system", "translation", "adequacy", "adequacy_z")[-2:] == [
        ("one.4361", "3", "63", "-0.5"),
        ("two", "iii", "", ""),
    ]


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (sgml("refset", ("other", "a", "b")), "line 3: this is segment 1 of “other”"),
        (sgml("refset", ("d", "a", "b")).replace("a</seg>", "a"), "line 3: <seg> is never closed"),
        (sgml("refset"), "has no <seg>"),
    ],
    ids=["another document", "unclosed", "empty"],
)
def test_bad_sgml_is_refused_by_line(bank, reference, message):
    with pytest.raises(InputError, match=message):
        bank.load(bank.file("s.sgm", sgml("srcset", ("d", "A", "B"))), bank.file("r.sgm", reference))


# Each rater's scores are evenly spaced, so their z-scores are -1, 0 and 1.
LONG = ["id,rater,fluency\n1,r1,10\n2,r1,20\n3,r1,30\n", "id,rater,fluency\n1,r2,70\n2,r2,50\n3,r2,90\n"]
RATED = {
    "a row for each rater": [LONG[0] + LONG[1].partition("\n")[2]],
    "a file for each rater": LONG * 2,
    "a column for each rater": [
        "id,annotype,annotator_1,annotator_2,annotator_3\n1,fl,10,70,nan\n2,fl,20,50,\n3,fl,30,90,\n"
    ],
}


@pytest.mark.parametrize("layout", RATED)
def test_scores_are_standardised_within_each_rater(bank, layout):
    bank.table("id,mt\n1,a\n2,b\n3,c\n")
    for table in RATED[layout]:
        bank.table(table)
    assert bank.columns("fluency", "fluency_z") == [("40", "-0.5"), ("35", "-0.5"), ("60", "1")]
    assert sorted(Translation.objects.first().ratings["fluency"].values()) == [10, 70]


def test_a_rater_who_never_varies_gives_no_z_score(bank):
    assert "never vary: r" in bank.table("id,mt,rater,adequacy\n1,a,r,5\n2,b,r,5\n")
    assert bank.columns("adequacy", "adequacy_z") == [("5", "")] * 2


MQM = """system\tseg_id\trater\tsource\ttarget\tcategory\tseverity
a\t1\tr1\tUno dos\t"One <v>too</v>\tAccuracy/Mistranslation\tMajor
a\t1\tr1\tUno <v>dos</v>\t"One too\tAccuracy/Omission\tMinor
a\t1\tr2\tUno dos\t"One too<v></v>\tFluency/Punctuation\tMinor
b\t1\tr1\tUno dos\tOne two\tNo-error\tNo-error
"""


def test_mqm_rows_become_spans_and_penalties(bank):
    for _ in range(2):
        bank.table(MQM, name="mqm.tsv")
    first, second = Translation.objects.all()
    assert (first.passage.source, first.text) == ("Uno dos", '"One too')
    assert [(e["start"], e["end"], e["severity"]) for e in first.errors] == [(5, 8, "Major"), (8, 8, "Minor")]
    assert [(e["start"], e["end"]) for e in first.source_errors] == [(4, 7)]
    assert (first.ratings, second.ratings, second.errors) == (
        {"mqm": {"r1": 6, "r2": 0.1}},
        {"mqm": {"r1": 0}},
        [],
    )
    first.full_clean()


def test_an_unknown_severity_is_refused(bank):
    with pytest.raises(InputError, match="line 2: the severity “Awful”"):
        bank.table(MQM.replace("Major", "Awful"), name="mqm.tsv")


@given(*[st.text("ab é😀")] * 3)
def test_a_marked_span_covers_the_marked_text(before, inside, after):
    marked = f"{before}<v>{inside}</v>{after}"
    [(start, end)] = marked_spans(marked)
    assert unmarked(marked)[start:end].strip() == inside.strip()


TAGGED = "source,mt,mt_tok,tags,source_tags,alignments\nNo sé,I don't.,I don &apos;t .,{},OK BAD,{}\n"


def test_word_and_gap_tags_become_spans_of_the_untokenised_text(bank):
    bank.table(TAGGED.format("BAD OK OK OK OK BAD BAD OK OK", "0-2 1-1"))
    translation = Translation.objects.get()
    assert translation.words == [[0, 1], [2, 5], [5, 7], [7, 8]]
    assert [(e["start"], e["end"]) for e in translation.errors] == [(0, 0), (5, 7), (7, 7)]
    assert (translation.source_errors, translation.alignments) == ([{"start": 3, "end": 5}], [[0, 2], [1, 1]])
    translation.full_clean()


@pytest.mark.parametrize(
    ("tags", "alignments", "message"),
    [
        ("OK OK", "", "4 words need 4 tags, or 9"),
        ("OK OK OK ?", "", "neither OK nor BAD"),
        ("", "2-0", "“2-0”"),
    ],
)
def test_tags_and_alignments_that_do_not_fit_are_refused(bank, tags, alignments, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        bank.table(TAGGED.format(tags, alignments))


@given(st.lists(st.tuples(st.text("abé.😀", min_size=1), st.sampled_from(["", " ", "  "]))))
def test_every_token_is_found_whatever_the_spacing(parts):
    tokens, text = [token for token, _ in parts], "".join(map("".join, parts))
    assert [text[start:end] for start, end in locate(tokens, text)] == tokens


def tagged_files(bank, tags):
    texts = {
        "dev.src": "No sé\nSí\n",
        "dev.mt": "I know\nYes\n",
        "dev.pe": "I do not know\nYes\n",
        "dev.tags": tags,
        "dev.source_tags": "BAD OK\nOK\n",
        "dev.src-mt.alignments": "1-0 1-1\n0-0\n",
    }
    return [bank.file(name, text) for name, text in texts.items()]


def test_tags_and_alignments_come_from_files_of_their_own(bank):
    bank.load(*tagged_files(bank, "OK OK BAD OK OK\nOK OK OK\n"))
    first, second = Translation.objects.order_by("passage__key")
    assert (first.errors, first.source_errors) == ([{"start": 1, "end": 1}], [{"start": 0, "end": 2}])
    assert (first.alignments, second.alignments, second.errors) == ([[1, 0], [1, 1]], [[0, 0]], [])
    assert first.passage.reference == "I do not know"


def test_a_tag_file_that_does_not_fit_is_refused_with_its_line(bank):
    with pytest.raises(InputError, match=r"dev.tags, line 2: .* not 2"):
        bank.load(*tagged_files(bank, "OK OK\nOK OK\n"))
    with pytest.raises(InputError, match="one system"):
        bank.load(*tagged_files(bank, "OK OK\nOK\n"), bank.file("other.txt", "a\nb\n"))
