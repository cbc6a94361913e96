"""Texts arrive as they were written, and whatever had to be guessed is shown and can be changed."""

import csv
import io
from argparse import ArgumentParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.errors import ChoiceNeeded, InputError, writing_for_a_page
from analysis.tables import File, Reading, read_table, write_csv, write_xlsx
from analysis.tables.guesses import Topic
from tests.analysis.tables.test_reader import workbook
from workspace.guessoptions import add_guess_options, chosen_reading

WIDE = ["participant", "group", "status", "version", "origin", "comment"]
ENGLISH = "id,text\n" + "1,The quick brown fox jumps over the lazy dog.\n" * 60


def read(content, name="t.csv", expect=(), **choices):
    reading = Reading({Topic(setting): value for setting, value in choices.items()})
    return read_table(
        File(name, content if isinstance(content, bytes) else content.encode(), reading), expect
    )


def guess(table, setting):
    return next(each for each in table.reading.guesses.values() if each.setting.name == setting)


def saved(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def exported(write, comments):
    stream, rows = io.BytesIO(), [["p", "g", "complete", 1, "live", comment] for comment in comments]
    write(stream, WIDE, rows) if write is write_csv else write(stream, {"wide": (WIDE, rows)})
    return stream.getvalue()


def test_an_opening_apostrophe_in_someone_elses_file_is_text():
    content = "id,text\n1,\"'- Hello,' he said\"\n"
    table = read(content)
    assert table.column("text") == ["'- Hello,' he said"]
    assert guess(table, "apostrophes").evidence == "“'- Hello,' he said” is kept as it is."
    assert read(content, apostrophes="remove").column("text") == ["- Hello,' he said"]


def test_our_export_is_known_after_a_spreadsheet_has_saved_it():
    comments = ["=1+1", "'- Hello,' he said", "- yes"]
    rows = list(csv.reader(io.StringIO(exported(write_csv, comments).decode("utf-8-sig"))))
    rows = [[*reversed(row), "-0,5" if number else "added"] for number, row in enumerate(rows)]
    as_csv = saved(rows, delimiter=";").encode("cp1252")
    as_workbook = workbook({f"A{number}": row for number, row in enumerate(rows, 1)})
    assert read(as_csv).column("comment") == read(as_workbook).column("comment") == comments


def test_our_workbook_has_no_guards_to_lose_even_when_saved_as_csv():
    assert read(exported(write_xlsx, ["'- Hello"])).column("comment") == ["'- Hello"]
    table = read(exported(write_xlsx, ["'- Hello", "- yes"]))
    assert read(saved([table.columns, *table.rows])).column("comment") == ["'- Hello", "- yes"]


@pytest.mark.parametrize("cell", ['"Hello."', '"Hello, you."', '"Hello," he said', '"A" and "B"'])
def test_a_tsv_cell_keeps_quotation_marks_that_no_writer_needed(cell):
    table = read(f"id\ttext\n1\t{cell}\n2\tBye.\n", "t.tsv")
    assert table.column("text") == [cell, "Bye."]
    assert guess(table, "quoting").evidence == f"On line 2, {cell} is kept as it is."
    assert read(f"text\n{cell}\nBye.\n", "t.tsv").column("text") == [cell, "Bye."]


def test_quoting_can_be_chosen():
    table = read('id\ttext\n1\t"Hello."\n', "t.tsv", quoting="wrap")
    assert (table.column("text"), guess(table, "quoting").evidence) == (
        ["Hello."],
        'On line 2, "Hello." becomes Hello.',
    )
    assert read('id,text\n1,"Hello\n', quoting="text").column("text") == ['"Hello']


def test_excel_wraps_every_tsv_cell_that_has_a_comma():
    assert read('id\ttext\r\n1\t"Yes, you."\r\n2\tNo\r\n').column("text") == ["Yes, you.", "No"]
    assert read('id\ttext\r\n1\t"Yes, you."\r\n2\tNo, me\r\n').column("text") == ['"Yes, you."', "No, me"]


@given(
    # With both a tab and a line end, a cell could equally be two rows.
    st.lists(st.text("a \"',\t", max_size=6), min_size=1, max_size=4),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_tsv_that_was_written_with_quoting_reads_back(texts, quoting):
    content = saved([("id", "text"), *(("1", text) for text in texts)], delimiter="\t", quoting=quoting)
    assert read(content, "t.tsv", ["id", "text"]).column("text") == texts


@pytest.mark.parametrize(
    "text", [" padded ", "a\r\nb\rc\n", "e\u0301\u00a0\ufb01", "\x1b[31mred\x1b[0m", "007"]
)
def test_a_cell_is_read_letter_for_letter(text):
    rows = [("id", "text"), ("1", text)]
    for content in (saved(rows), saved(rows, delimiter="\t"), workbook({"A1": rows[0], "A2": rows[1]})):
        assert read(content).column("text") == [text]


def test_a_workbooks_numbers_read_as_it_shows_them():
    table = read(workbook({"A1": ["a", "b", "c", "d"], "A2": [7, 0.25, 2e16, True]}))
    assert table.rows == [("7", "0.25", "20000000000000000", "TRUE")]


@pytest.mark.parametrize(("word", "encoding"), [("Zażółć", "cp1250"), ("Привет", "cp1251")])
def test_the_words_that_depend_on_a_code_page_are_shown_and_it_can_be_changed(word, encoding):
    content = f"{ENGLISH}2,{word}\n".encode(encoding)
    table = read(content)
    assert guess(table, "encoding").doubtful
    assert f"Check these words: {table.column('text')[-1]}." in "\n".join(table.reading.lines())
    assert read(content, encoding=encoding).column("text")[-1] == word


@pytest.mark.parametrize("word", ["It’s", "café", "Müller", "£5", "São João"])
def test_a_tiny_windows_file_is_read_right(word):
    assert read(f"id,text\n1,{word}\n".encode("cp1252")).column("text") == [word]


def test_separator_header_and_sheet_can_be_chosen():
    assert read("a,b\n1,2\n", separator="none").rows == [("1,2",)]
    assert read("x,y\na,b\n1,2\n", header="2").columns == ["a", "b"]
    assert read("1,2\n3,4\n", header="none").column("column 2") == ["2", "4"]
    book = workbook({"A1": ["a"], "A2": [1]}, {"A1": ["a"], "A2": [2]})
    assert guess(read(book), "sheet").doubtful
    assert read(book, sheet="Sheet2").rows == [("2",)]


@pytest.mark.parametrize("setting", ["encoding", "separator", "header"])
def test_a_choice_that_the_file_does_not_offer_is_refused(setting):
    with pytest.raises(InputError, match="“hex” is not among the choices"):
        read("a,b\n1,2\n", **{setting: "hex"})


def test_an_importer_may_name_the_columns_of_a_table_without_a_header():
    def names(cells):
        return ["rater", "score"] if cells[1].isdigit() else None

    assert read_table(File("t.csv", b"ann,80\nbo,70\n"), headless=names).column("score") == ["80", "70"]
    assert read_table(File("t.csv", b"who,mark\nbo,70\n"), headless=names).columns == ["who", "mark"]


def test_an_open_decimal_mark_is_asked_for_in_words_that_suit_the_reader():
    content = "a;b\n2,400;x\n"
    with pytest.raises(ChoiceNeeded, match=r"could mean 2\.4 or 2400\. Give --decimal-mark"):
        read(content).numbers("a")
    with writing_for_a_page(), pytest.raises(ChoiceNeeded, match=r"2400\. Choose it below\.$"):
        read(content).numbers("a")
    assert read(content, decimal_mark="comma").numbers("a") == [2.4]


def test_an_option_holds_for_every_file_unless_it_names_one():
    add_guess_options(parser := ArgumentParser())
    options = parser.parse_args(["--encoding", "cp1250", "--encoding", "ru.csv=windows-1251"])
    reading = chosen_reading(vars(options))
    assert read_table(File("pl.csv", b"a\n\xbf\n", reading)).rows == [("ż",)]
    assert read_table(File("ru.csv", b"a\n\xbf\n", reading)).rows == [("ї",)]
