import csv
import datetime
import io
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from analysis.errors import InputError
from analysis.tables import (
    File,
    csv_chunks,
    guard,
    output_file,
    output_folder,
    read_table,
    unguard,
    write_csv,
    write_frame,
    write_xlsx,
)

texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")) | st.text(
    "'=+-@1 \t\r\n\",;"
)
COLUMNS = ["id", "first", "second"]
WIDE = ["participant", "group", "status", "version", "origin", "first", "second"]


def written(write, *arguments):
    stream = io.BytesIO()
    write(stream, *arguments)
    return stream.getvalue()


@given(texts)
def test_the_guard_is_undone_exactly(text):
    assert unguard(guard(text)) == text


@given(st.lists(st.tuples(st.just("p"), texts, texts), max_size=5))
@example([("p", "'=1", "''-1"), ("p", "None", "007"), ("p", "<r>&</r>", " _x000D_\r\n")])
@example([("p", "_x0041_x0042_", "_x0041\x01"), ("p", "]]>&amp;", "\ufffe\uffff\x1f\x85")])
def test_text_survives_a_round_trip(rows):
    rows = [(code, "g", "complete", "1", "live", *answers) for code, *answers in rows]
    assert read_table(File("t.csv", written(write_csv, WIDE, rows)), WIDE).rows == rows
    assert read_table(File("t.xlsx", written(write_xlsx, {"t": (WIDE, rows)})), WIDE).rows == rows


def test_formulas_become_text_and_numbers_stay_numbers():
    row = [
        "=1+1",
        "+x",
        "-1+1",
        "@a",
        " =1",
        "\t1",
        "-1",
        -1,
        -0.5,
        2.0,
        True,
        None,
        datetime.date(2020, 1, 2),
    ]
    content = written(write_csv, ["=a"], [row]).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(content))) == [
        ["'=a"],
        ["'=1+1", "'+x", "'-1+1", "'@a", "' =1", "'\t1", "-1", "-1", "-0.5", "2", "1", "", "2020-01-02"],
    ]


def test_a_frame_is_written_with_missing_values_empty():
    frame = pd.DataFrame({"a": pd.array([1, None], dtype="Int64"), "b": [np.nan, 0.1], "c": ["=x", None]})
    assert written(write_frame, frame).decode("utf-8-sig") == "a,b,c\n1,,'=x\n,0.1,\n"


def test_a_workbook_holds_strings_and_numbers_but_no_formula():
    content = written(write_xlsx, {"t": pd.DataFrame({"a": ["=1+1"], "b": [-1], "c": ["007"]})})
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name(
        "t", load_merged_cells=False
    )
    assert sheet.to_python()[1] == ["=1+1", -1, "007"]


def test_text_too_long_for_excel_is_refused_and_not_cut():
    with pytest.raises(InputError, match="Row 2"):
        written(write_xlsx, {"t": (["a"], [["x" * 40_000]])})


@pytest.mark.parametrize(
    ("columns", "rows", "place"),
    [(["a"], [["😀" * 16_384]], "Row 2"), (["a"] * 16_385, [], "Row 1"), (["a"], [[1]] * 3, "Row 4")],
)
def test_a_sheet_beyond_excels_limits_is_refused(monkeypatch, columns, rows, place):
    monkeypatch.setattr("analysis.tables.writing.excel.MOST_ROWS", 3)
    with pytest.raises(InputError, match=f"{place} of “t” does not fit"):
        written(write_xlsx, {"t": (columns, rows)})


def test_a_workbook_is_well_formed_and_names_its_cells_as_excel_does():
    row = [None] * 16_384
    row[0], row[26], row[702], row[-1] = "x" * 32_767, 10**15, float("inf"), 1e-7
    archive = zipfile.ZipFile(io.BytesIO(written(write_xlsx, {'"<&>': (["a"] * 16_384, [row])})))
    parts = {name: ElementTree.fromstring(archive.read(name)) for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"]
    assert sheet.find("{*}dimension").get("ref") == "A1:XFD2"
    assert [(cell.get("r"), cell.get("t"), *cell.itertext()) for cell in sheet.find("{*}sheetData")[1]] == [
        ("A2", "inlineStr", "x" * 32_767),
        ("AA2", "inlineStr", "1000000000000000"),
        ("AAA2", "inlineStr", "inf"),
        ("XFD2", None, "1E-07"),
    ]


def run(folder, *names, fail=False):
    with output_folder(folder, "export") as staging:
        for name in names:
            (staging / name).write_text(" ".join(names))
        if fail:
            raise InputError("stopped")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.suffix != ".json"}


def test_a_run_replaces_its_own_earlier_files_and_no_others(tmp_path):
    (tmp_path / "mine").write_text("notes")
    run(tmp_path, "a", "b")
    run(tmp_path, "a")
    assert contents(tmp_path) == {"mine": "notes", "a": "a"}
    with pytest.raises(InputError, match="mine"):
        run(tmp_path, "a", "mine")
    assert contents(tmp_path) == {"mine": "notes", "a": "a"}


def test_a_failed_run_changes_nothing(tmp_path):
    run(tmp_path, "a")
    with pytest.raises(InputError):
        run(tmp_path, "a", "b", fail=True)
    with pytest.raises(InputError), output_file(tmp_path / "a") as path:
        path.write_text("half")
        raise InputError("stopped")
    assert contents(tmp_path) == {"a": "a"}


def test_a_cell_does_not_depend_on_the_equal_values_before_it():
    row = [1, 1.0, True, "1", 10**15, 1e15, 0.0, -0.0, None, float("nan")]
    lines = b"".join(csv_chunks(["a"], [row, row[::-1], [[1, 2], "=x"]])).decode().splitlines()
    expected = ["1", "1", "1", "1", "1000000000000000", "1000000000000000.0", "0", "0", "", ""]
    assert lines[1:] == [",".join(expected), ",".join(expected[::-1]), '"[1, 2]",\'=x']
