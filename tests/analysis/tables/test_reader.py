import gzip
import io
import json

import pytest
import xlsxwriter

from analysis.errors import InputError
from analysis.tables import File, files, parse_number, read_lines, read_table, read_text
from analysis.tables.formats import delimited

ROWS = [("007", "None", "¿Qué pasó, señor?"), ("2", "NA", "Él llegó después")]
CLEAN = 'id,answer,text\n007,None,"¿Qué pasó, señor?"\n2,NA,Él llegó después\n'
EXPECT = ["id", "answer", "text"]


def read(text, expect=(), name="t.csv", **options):
    return read_table(File(name, text if isinstance(text, bytes) else text.encode()), expect, **options)


def workbook(*sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        for cells in sheets:
            sheet = book.add_worksheet()
            for place, row in cells.items():
                sheet.write_row(place, row)
    return stream.getvalue()


SAVED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "bom": CLEAN.encode("utf-8-sig"),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": "id;answer;text\n007;None;¿Qué pasó, señor?\n2;NA;Él llegó después\n",
    "declared": "sep=|\nid|answer|text\n007|None|¿Qué pasó, señor?\n2|NA|Él llegó después\n",
    "tabs": "id\tanswer\ttext\n007\tNone\t¿Qué pasó, señor?\n2\tNA\tÉl llegó después",
    "title": "Results\n\n" + CLEAN,
    "padded title": "Results,,\nText,of a note,\n,,\n" + CLEAN + ",,\n  \n",
    "case": CLEAN.replace("id,answer,text", " ID,Answer ,TEXT"),
    "spaces": 'id, answer, text\n007, None, "¿Qué pasó, señor?"\n2, NA, Él llegó después\n',
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below": CLEAN.replace("\n", ",\n").replace("text,", "text"),
    "json lines": '{"id": "007", "answer": "None", "text": "¿Qué pasó, señor?"}\n\n'
    '{"text": "Él llegó después", "id": 2, "answer": "NA"}\n',
    "json list": json.dumps([dict(zip(EXPECT, row, strict=True)) for row in ROWS], indent=2),
    "json lists": "\n".join(json.dumps([dict(zip(EXPECT, row, strict=True))]) for row in ROWS) + "\n[]",
    "end mark": CLEAN + "END OF FILE\n",
    "remark in the header": CLEAN.replace("text\n", "text,# Documentation\n"),
    "xlsx": workbook(
        {"A1": ["Notes"]}, {"B2": ["Title"], "B4": EXPECT, "B5": ROWS[0], "B7": (2, *ROWS[1][1:])}
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way):
    table = read(SAVED[way], EXPECT)
    assert (table.columns, table.rows) == (EXPECT, ROWS)


@pytest.mark.parametrize("way", ["clean", "semicolons", "tabs", "title", "utf-16"])
def test_separator_and_header_are_found_with_no_expected_names(way):
    assert read(SAVED[way]).rows == ROWS


def test_rows_keep_the_line_on_which_they_start():
    assert read('Title\na,b\n1,"x\ny"\n\n2,z\n').lines == [3, 6]
    assert read(SAVED["xlsx"], EXPECT).lines == [5, 7]
    assert read(SAVED["json lines"]).lines == [1, 3]
    assert read('[{"a": 1}, {"a": 2},\n\n\n{"a": 3}]').lines == [1, 2, 4]


def test_a_value_that_equals_an_expected_name_is_not_the_header():
    assert read("en,who\nHello,reference\n", ["reference", "source"]).columns == ["en", "who"]


def test_quotation_marks_in_unquoted_tsv_are_text():
    assert read('a\tb\n1\t"One.\n2\tTwo."\n').column("b") == ['"One.', 'Two."']
    assert read('a\tb\n1\t"Yes"\n2\tsay "no" now\n').column("b") == ['"Yes"', 'say "no" now']


def test_quoted_tsv_is_unquoted():
    assert read('a\tb\n1\t"say ""no"""\n2\t"x\ny"\n').column("b") == ['say "no"', "x\ny"]


def test_spaces_separate_only_when_they_reveal_the_expected_names():
    assert read("SYS SID N \nx 1 2 \n", ["SYS", "SID"]).rows == [("x", "1", "2")]
    assert read("some text\nmore text\n").columns == ["some text"]


def test_a_nameless_column_with_values_is_kept():
    assert read(",a,b\n0,x,y\n").columns == ["column 1", "a", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3\n", "line 3: this row has 1 cells"),
        ("a,b\n1,2\n3,4,\n", "line 3: this row has 3 cells"),
        ("a,b\n1,2,3,4,5\n6,7\n", "line 2: this row has 5 cells"),
        ("a,b,a\n1,2,3\n", "line 1: more than one column is named “a”"),
        ("Id,ID\n1,2\n", "more than one column is named “id”"),
        ('a,b\n1,"x\n2,y\n', "line 2: a quotation mark"),
        ("a,b\n1,x\0\n" + "2,y\n" * 100, "line 2: there is a NUL"),
        ("a,b\n1,x\0\n", "t.csv is not a text file, or holds control characters"),
        ('{"a": 1}\n{"a": \n', "line 2: expected one JSON object"),
        ('[{"a": 1},\n{"a": 2}', "line 2: expected a JSON list of objects"),
        ('[{"a": 1},\n2]', "line 2: expected a JSON list of objects"),
        ('{"a": 1, "a": 2}\n', "a key is repeated"),
        ('{"a": "\\ud800"}\n', "surrogate"),
        (" \n\n", "is empty"),
        (b"", "is empty"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (b"PK\x03\x04 and no more", "damaged or incomplete"),
        (workbook({"A1": ["a"], "XFD1048576": ["far"]}), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isprintable() else "",
)
def test_a_bad_file_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content, ["id"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("", "ascii"),
        ("", "utf-8-sig"),
        ("a", "ascii"),
        ("a,b\n1,2\n", "ascii"),
        ("é", "utf-8"),
        ("中文\n", "utf-8"),
        ("a", "utf-16"),
        ("id,año\n", "utf-16"),
        ("id,text\n1,señor\n", "utf-16-le"),
        ("id,text\n1,¿Qué pasó?\n", "cp1252"),
        ("id,text\n1,It’s “fine”\n", "cp1252"),
    ],
)
def test_a_short_text_is_read_exactly(text, encoding):
    assert read_text(File("t.txt", text.encode(encoding))) == text


@pytest.mark.parametrize("reader", [read_text, read_lines, read_table])
@pytest.mark.parametrize(
    "content", [b"%PDF-1.4\n1 0 obj\n", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(range(1, 128))], ids=len
)
def test_a_file_that_is_no_text_is_refused_by_name(reader, content):
    with pytest.raises(InputError, match=r"^answers\.csv is not a text file"):
        reader(File("answers.csv", content))


def test_repeated_names_can_be_allowed():
    assert read("a,a\n1,2\n", repeated_names=True).columns == ["a", "a"]


def test_size_is_limited_before_and_after_unpacking(monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    monkeypatch.setattr(files, "MOST_UNPACKED_BYTES", 5000)
    with pytest.raises(InputError, match=r"t.csv is over the limit"):
        read("a\n" * 600)
    with pytest.raises(InputError, match="unpacked, is over the limit"):
        read(gzip.compress(b"a\n" * 3000))


def test_a_file_over_the_size_limit_is_refused_before_it_is_read(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    (path := tmp_path / "t.csv").write_bytes(b"a" * 1001)
    with pytest.raises(InputError, match=r"t.csv is over the limit"):
        File.of(path)


def test_rows_count_toward_the_limit_but_blank_ones_and_lines_inside_a_cell_do_not(monkeypatch):
    for module in (files, delimited):
        monkeypatch.setattr(module, "MOST_ROWS", 100)
    assert len(read("id,text\n" + '1,"a\nb\nc"\n , \n\n' * 100).rows) == 100
    for count in (101, 1000):
        with pytest.raises(InputError, match="limit of 100 rows"):
            read("id,text\n" + "1,a\n" * count)


def test_lines_end_only_at_line_ends():
    assert read_lines(File("t", "a\u2028b\r\n\nc\n".encode())) == ["a\u2028b", "", "c"]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("2.0", 2),
        (" 2,5 ", 2.5),
        ("−1", -1),
        ("0,123", 0.123),
        ("1.234", 1.234),
        ("１２", 12),
        ("1E-2", 0.01),
        ("1,500.5", 1500.5),
        ("1.500,125", 1500.125),
        ("1\u00a0500,5", 1500.5),
        ("1.234.567", 1234567),
    ],
)
def test_numbers_are_read_as_people_type_them(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["1,234", "1.23,5", "1_000", "inf", "nan", "1e999", "5-", "", "10²", "1 2"])
def test_ambiguous_and_unreal_numbers_are_refused(text):
    with pytest.raises(ValueError, match=r"could mean|not a number"):
        parse_number(text)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("1,234|2,5|NA", [1.234, 2.5, None]),
        ("2,400|1,310.5", [2400, 1310.5]),
        ("2,400|0.5", [2400, 0.5]),
        ("2,400|1,000,000", [2400, 1_000_000]),
        ("2.400|1.310,5", [2400, 1310.5]),
        ("2.400|7", [2.4, 7]),
    ],
)
def test_a_column_settles_its_own_decimal_mark(cells, numbers):
    assert read("a;b\n" + "".join(f"{cell};x\n" for cell in cells.split("|"))).numbers("a") == numbers
