import gzip
import io
import struct
import zipfile

import pytest

from analysis.errors import InputError
from analysis.tables import Archive, File, Reading, archives, is_archive, read_table
from analysis.tables.formats import gridsize
from analysis.tables.guesses import Topic
from tests.analysis.tables.test_reader import workbook


def zipped(members, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for path, content in members.items():
            archive.writestr(path, content)
    return File("t.zip", stream.getvalue())


def test_the_largest_table_is_read_unless_another_is_chosen():
    litter = {"__MACOSX/._big.csv": "x" * 99, ".DS_Store": "x" * 99, "out/": "", "notes.txt": "x" * 99}
    file = zipped({"out/small.csv": "a\n1\n", "out/big.csv": "a\n1000\n"} | litter)
    assert read_table(file).rows == [("1000",)]
    guess = file.reading.guesses[Topic("member", "t.zip")]
    assert (list(guess.options), guess.doubtful) == (["notes.txt", "out/big.csv", "out/small.csv"], True)
    assert read_table(File("t.zip", file.data, Reading({Topic("member"): "out/small.csv"}))).rows == [("1",)]


def test_a_workbook_is_no_archive_but_may_be_in_one():
    book = workbook({"A1": ["a"], "A2": [1]})
    assert not is_archive(File("t.zip", book))
    assert read_table(zipped({"t.xlsx": book})).rows == [("1",)]


def test_the_files_that_are_read_share_one_limit(monkeypatch):
    monkeypatch.setattr(archives, "MOST_UNPACKED_BYTES", 1000)
    archive = Archive(zipped({"a": b"a" * 600, "b.gz": gzip.compress(b"b" * 600), "unread": b"c" * 5000}))
    assert archive.read("a").data == archive.read("a").data == b"a" * 600
    with pytest.raises(InputError, match=r"t\.zip, unpacked, is over the limit"):
        archive.read("b.gz")


def understated(file):
    data = bytearray(file.data)
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 10)
    return File(file.name, bytes(data))


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (zipped({}), "empty archive"),
        (zipped({"in.zip": zipped({"a.csv": "a\n1\n"}).data}), "holds another archive"),
        (zipped({"a.csv": "a\n1\n"}, zipfile.ZIP_BZIP2), "unusual way"),
        (zipped(dict.fromkeys("abcdefghijk", "")), "limit of 10 files"),
        (understated(zipped({"a.csv": "a\n" * 5000})), "damaged"),
        (understated(zipped({"xl/workbook.xml": "", "xl/sharedStrings.xml": "a" * 5000})), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_the_cause(monkeypatch, file, message):
    monkeypatch.setattr(archives, "MOST_MEMBERS", 10)
    with pytest.raises(InputError, match=message):
        read_table(file)


def test_a_text_that_cells_share_counts_for_each_of_them(monkeypatch):
    monkeypatch.setattr(gridsize, "MOST_UNPACKED_BYTES", 100_000)
    assert len(read_table(File("t.xlsx", workbook({"A1": ["a"], "A2": ["x" * 30_000]}))).rows) == 1
    with pytest.raises(InputError, match="unpacked, is over the limit"):
        read_table(File("t.xlsx", workbook({f"A{row}": ["x" * 30_000] for row in range(1, 6)})))


def open_document(repeats):
    cell = '<table:table-cell office:value-type="string"><text:p>a</text:p></table:table-cell>'
    blank = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = (
        f'<table:table-row table:number-rows-repeated="{repeats}">{cell}{blank}</table:table-row>'
        f'<table:table-row table:number-rows-repeated="1000000">{blank}</table:table-row>'
    )
    content = (
        f'<office:document-content><table:table table:name="s">{rows}</table:table></office:document-content>'
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def test_repeated_rows_of_an_open_document_count_unless_they_are_empty():
    assert read_table(open_document(3)).rows == [("a",), ("a",)]
    with pytest.raises(InputError, match="over the limit"):
        read_table(open_document(3_000_000))
