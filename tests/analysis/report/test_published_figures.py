"""Figures from outside: the trust paper's, on the constructed pilot."""

import html
import re

import pandas as pd
import pytest
from django.core.management import call_command

from analysis.report import html as report_html
from tests.analysis.helpers import pilot, report_of

pytestmark = pytest.mark.django_db


def near(*values, places=4):
    return pytest.approx(values, abs=0.51 * 10**-places)


def test_analyze_gives_the_pilots_figures(tmp_path):
    call_command("analyze", pilot().slug, "--out", tmp_path)
    flow, tests, excluded = (
        pd.read_csv(tmp_path / f"{name}.csv") for name in ("flow", "tests", "exclusions")
    )
    assert dict(zip(flow.group, flow.analyzed, strict=True)) == {
        "control": 29,
        "disfluent": 32,
        "misleading": 28,
    }
    assert (flow.finished - flow.excluded).equals(flow.analyzed)
    assert dict(excluded.rule.value_counts()) == {
        "unfinished": 6,
        "one_value": 6,
        "wrong_gist": 12,
        "wrong_gist_4": 4,
    }

    drop, reveal, change = tests[tests.role == "as published"].itertuples()
    assert (drop.statistic, drop.df, reveal.statistic, reveal.df) == near(3.4596, 62, -0.1846, 54)
    assert (change.statistic, change.df) == near(1.3571, 55)
    assert (drop.mean1, drop.sd1, drop.mean2, drop.sd2) == near(3.50, 1.27, 2.31, 1.47, places=2)
    assert (reveal.mean1, reveal.sd1, reveal.mean2, reveal.sd2) == near(3.00, 1.76, 3.11, 2.51, places=2)
    assert (change.mean2, change.sd2) == near(-0.21, 1.50, places=2)
    assert "repeated measures as independent" in drop.note

    paired, *_, direct = tests[(tests.role == "primary") & (tests["sample"] == "main")].itertuples()
    assert (paired.statistic, paired.df, direct.statistic, direct.p) == near(3.8810, 31, -2.3335, 0.0231)
    assert (direct.test, direct.contrast) == ("Welch t-test", "disfluent vs misleading")
    assert list(tests["sample"].unique()) == ["main", "waived for everyone", "without exclusions"]

    page = html.unescape((tmp_path / "report.html").read_text())
    for text in (
        "t(62) = 3.46",
        "t(54) = -0.18",
        "t(55) = 1.36",
        "t(31) = 3.88",
        "3.11 (2.51)",
        "-0.21 (1.50)",
    ):
        assert text in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    starts = {path.suffix: path.read_bytes()[:4] for path in tmp_path.glob("figures/trust-curves.*")}
    assert starts == {".svg": b"<?xm", ".pdf": b"%PDF", ".png": b"\x89PNG"}


def test_the_background_tables_are_the_papers():
    files = report_of(pilot()).files

    def percents(key, row):
        return [cell.split()[0] for cell in files[f"tables/answers-{key}.csv"][0].rows[row][1:4]]

    assert percents("mt_familiarity", 0) == ["62.1%", "20.7%", "17.2%"]  # the paper misprints 18 of 29
    assert percents("ht_familiarity", 1) == ["78.1%", "15.6%", "6.3%"]
    assert percents("mt_opinion", 3) == ["7.9%", "51.7%", "40.4%"]


def test_the_curves_have_two_points_an_item_with_t_intervals():
    curves = report_of(pilot()).curves.set_index(["curve", "group", "item", "moment"])
    assert len(curves) == 2 * 3 * 5 * 2
    point = curves.loc["translation", "misleading", "t4", "after"]
    assert (point["mean"], point["high"]) == near(3.11, 3.107 + 2.052 * 2.514 / 28**0.5, places=2)


def test_waiving_the_uneven_rule_brings_back_only_those_it_excluded():
    report = report_of(pilot())
    assert [sample.size for sample in report.samples] == [89, 93, 111]
    assert "waived for everyone" in report_html.body(report, lambda block, kind: "")
