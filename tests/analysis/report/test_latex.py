"""Compiled with a real TeX."""

import re
import subprocess

import pytest

from analysis.report import latex
from analysis.report.blocks import ReportTable
from tests.analysis.helpers import pilot, report_of
from tests.conftest import program

TEXTS = [
    r'100% & $5_a #1 {x} \input{y} ~^ <b>| "q" `x` a--b ]',
    "[a]\n[b]\n*c\n\nd",
    "d′ χ² ηp² ρ α β Δ ± ∞ ≤ ≥ − – — “a” ‘b’ … → €",
    "".join(map(chr, range(0x180))),
    "Привет 中文 مرحبا ạ e\u0301 \u200b 👍",
    "word " * 300,
]


def compiled(folder, tables):
    """Twice, since the second run reads the list of tables."""
    body = "".join(table.render("tex").decode() + "\\clearpage\n" for table in tables)
    document = rf"\documentclass{{article}}{latex.PREAMBLE}\begin{{document}}\listoftables "
    (folder / "all.tex").write_text(document + body + r"\end{document}")
    command = [program("pdflatex"), "-draftmode", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    for _ in range(2):
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert (re.findall(r"(?m)^!.*|Float too large", run.stdout), run.returncode) == ([], 0)


@pytest.mark.django_db
def test_every_table_of_a_report_compiles(tmp_path):
    tables = [block for block, kind in report_of(pilot()).files.values() if kind == "tex"]
    assert len(tables) > 10
    compiled(tmp_path, tables)


def test_any_label_and_any_size_compiles_and_fits_the_page(tmp_path):
    tables = [
        ReportTable("t", text, [text[:80], "n"], [[text, "-1"], [text, "2"]], text[:400]) for text in TEXTS
    ]
    long = ReportTable("t", "Long", ["Item", "n"], [[f"item {n}", "1"] for n in range(2000)])
    wide = ReportTable("t", "Wide", ["Group", *map(str, range(500))], [["all", *["10.0% (3)"] * 500]])
    compiled(tmp_path, [*tables, long, wide, ReportTable("t", "Empty", ["a", "b"], [])])
    assert re.findall(r"item (\d+) ", long.render("tex").decode()) == [str(n) for n in range(2000)]
    assert wide.render("tex").decode().count("(3)") == 500
