import gzip
import json
from io import BytesIO

import pytest

from analysis.tables import write_xlsx
from tests.analysis.tables.test_archives import zipped
from workspace.jobs.mentions import may_mention

NAME = "Zoë & Ab-4711"


def workbook(name):
    file = BytesIO()
    write_xlsx(file, {"sheet": (["participant"], [[name]])})
    return file.getvalue()


FORMATS = {
    "utf-8": lambda name: f"participant\n{name}\n".encode(),
    "utf-16": lambda name: f"participant\n{name}\n".encode("utf-16"),
    "latin-1": lambda name: f"participant\n{name.upper()}\n".encode("latin-1"),
    "json": lambda name: json.dumps({"participant": name}).encode(),
    "gzip": lambda name: gzip.compress(f"participant\n{name}\n".encode()),
    "xlsx": workbook,
}


@pytest.mark.parametrize("kind", FORMATS)
def test_a_name_is_found_in_each_format_and_another_is_not(kind):
    assert may_mention(FORMATS[kind](NAME), ["", NAME])
    assert not may_mention(FORMATS[kind]("Someone else"), ["", NAME])


def test_what_cannot_be_searched_may_hold_anyone(monkeypatch):
    assert may_mention(b"participant\nx\n", ["李"])
    assert may_mention(zipped({"responses.xlsx": workbook(NAME)}).data, [NAME])
    for kind in ("gzip", "xlsx"):
        assert may_mention(FORMATS[kind]("Someone else")[:20], [NAME])
    monkeypatch.setattr("workspace.jobs.mentions.MOST_BYTES_SEARCHED", 100)
    assert may_mention(gzip.compress(b"x" * 101), [NAME])
