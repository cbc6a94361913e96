import random

import pytest

from analysis.tables import File, Spool, read_lines, read_table, spool


def test_a_spool_reads_like_a_list_while_it_grows(monkeypatch):
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 200)
    draw, expected, found = random.Random(0), [], Spool(tuple[int, str])
    for number in range(330):
        item = number, "".join(draw.choices('a\n"ž\u2028😀', k=draw.randrange(30)))
        expected.append(item)
        found.append(item)
        index = draw.randrange(-len(expected), len(expected))
        assert found[index] == expected[index]
    assert (list(found), found[5::7], len(found)) == (expected, expected[5::7], 330)
    with pytest.raises(IndexError):
        found[330]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("sampled", [400, 404, 408, 412])
def test_an_encoding_is_found_wherever_the_sample_ends(monkeypatch, encoding, sampled):
    monkeypatch.setattr("analysis.tables.text.BYTES_SAMPLED", sampled)
    lines = ["Only plain letters at first."] * 30 + ["Příliš žluťoučký kůň úpěl 語語語."] * 30
    assert read_lines(File("t.txt", "\r\n".join(lines).encode(encoding))) == lines


@pytest.mark.parametrize("spooled", [False, True])
def test_a_quoted_cell_may_run_across_pieces(monkeypatch, spooled):
    monkeypatch.setattr("analysis.tables.text.MEGABYTE", 3)
    table = read_table(File("t.tsv", b'a\t\tb\n"one\ntwo\nthree"\t\t"\'\n=1"\n'), ["a", "b"], spooled=spooled)
    assert (table.columns, list(table.rows)) == (["a", "b"], [("one\ntwo\nthree", "'\n=1")])
