"""Expected powers and sizes are from R: power.t.test, and pwr.t2n.test for unequal groups."""

import re

import pytest
from django.core.management import call_command

from analysis.errors import InputError
from analysis.rehearsal.assumptions import Assumption, Settings
from analysis.rehearsal.curves import PowerAtSize, SignificantCounts
from analysis.rehearsal.power import rehearse
from analysis.tables import read_table
from tests.analysis.rehearsal.designs import LATIN_SQUARE, TWO_GROUPS, generator
from tests.studies import draft

pytestmark = pytest.mark.django_db


@pytest.fixture
def power(capsys):
    def run(options, text=TWO_GROUPS, **changes):
        call_command("power", draft(text, **changes).slug, *options.split())
        return capsys.readouterr().out

    return run


def percents(output):
    return [float(found) for found in re.findall(r"Power: ([\d.]+)%", output)]


def recruits(output):
    return int(re.search(r"Recruit (\d+) per group", output)[1])


def test_with_no_effect_the_rejection_rate_is_alpha(power):
    output = power("-n 50 --rehearsals 5000 --dropout 10 --careless 20")
    assert percents(output) == pytest.approx([5], abs=0.8)
    assert "rate of false positives" in output


def test_a_medium_effect_has_46_percent_power_at_28_against_29(power):
    output = power("--effect trust:aided=0.5 -n 28,29 --rehearsals 4000")
    assert percents(output) == pytest.approx([45.8], abs=2)
    assert "d = -0.50" in output


def test_a_medium_effect_needs_64_a_group(power):
    assert recruits(power("--effect 0.5")) == pytest.approx(64, abs=1)


def test_dropouts_and_careless_responders_must_be_made_up_for(power):
    output = power("--effect 0.5 --dropout 20 --careless 25 --rehearsals 300")
    # One careless responder in five passes the check by luck, and dilutes the effect.
    assert int(re.search(r"keeps (\d+)%", output)[1]) == pytest.approx(80 * (0.75 + 0.25 / 5), abs=1.5)
    assert 105 < recruits(output) < 135


def test_a_test_against_a_fixed_value_starts_at_that_value(power):
    plan = [{"key": "fixed", "kind": "value", "score": "trust", "groups": ["aided"], "value": "3.5"}]
    assert percents(power("-n 60 --rehearsals 3000", comparisons=plan)) == pytest.approx([5], abs=1.2)
    assert recruits(power("--effect trust=0.5 --rehearsals 400", comparisons=plan)) == pytest.approx(
        34, abs=3
    )


def test_the_plans_correction_costs_power(power, tmp_path):
    plan = [{"key": "main", "score": "trust"}, {"key": "other", "score": "before"}]
    output = power(f"--effect 0.5 --rehearsals 400 --out {tmp_path}", comparisons=plan)
    # With the other test null, Holm leaves this one alpha / 2.
    assert recruits(output) == pytest.approx(78, abs=4)
    assert "on 1 of the 2 primary tests" in output
    curve = [row for _, row in read_table(tmp_path / "power.csv").records() if row["per_group"] == "60"]
    assert float(curve[0]["power"]) < float(curve[0]["power_uncorrected"])
    assert (tmp_path / "power.svg").exists()
    assert recruits(power("--effect 0.5 --rehearsals 400 --comparison main", comparisons=plan)) < 68


def test_conditions_within_participants_are_rehearsed_by_paired_and_mixed_tests(power):
    paired, mixed = percents(power("--effect trust:aided=0.4 -n 10 --rehearsals 150", LATIN_SQUARE))
    assert 40 < paired < 75
    assert mixed == pytest.approx(paired, abs=10)


def test_the_figures_do_not_depend_on_how_many_studies_are_tested_at_once(monkeypatch):
    plan = [{"key": "main", "score": "trust"}, {"key": "ranks", "score": "gain", "test": "kruskal_wallis"}]
    study = generator(TWO_GROUPS, Assumption("dropout", 30), comparisons=plan)
    settings = Settings({"plain": 8, "aided": 9}, rehearsals=120)
    together = rehearse(study, settings)
    monkeypatch.setattr("analysis.rehearsal.pool.BYTES_AT_ONCE", 1)
    for one, other in zip(rehearse(study, settings).curves, together.curves, strict=True):
        assert (one.planned, one.uncorrected) == (other.planned, other.uncorrected)
        assert one.uncorrected.points[9].hits > 0


@pytest.mark.parametrize("sizes", [{}, {"plain": 8, "aided": 9}])
def test_progress_only_rises_and_covers_the_whole_run(sizes):
    gains = []
    study = generator(TWO_GROUPS, Assumption("effect", 0.8, "trust", group="aided"))
    rehearse(study, Settings(sizes, rehearsals=100), gains.append)
    assert (sum(gains), min(gains)) == (100, 0)
    assert max(gains) <= 5


@pytest.mark.parametrize("effect", [0, 0.4])
def test_a_mixed_models_effect_is_the_same_on_part_of_the_pool(monkeypatch, effect):
    study = generator(LATIN_SQUARE, Assumption("effect", effect, "trust", condition="aided"))
    settings = Settings({"g1": 3, "g2": 3}, rehearsals=100)
    whole = rehearse(study, settings).curves[1]
    monkeypatch.setattr("analysis.rehearsal.pool.MOST_TRIALS_SHOWN", 8000)
    part = rehearse(study, settings).curves[1]
    assert (whole.truth.result.n, part.truth.result.n) == (20_000, 2000)
    assert part.truth.result.effect.value == pytest.approx(whole.truth.result.effect.value, rel=0.1, abs=1e-9)
    assert part.planned == whole.planned


def test_one_lucky_rehearsal_at_a_small_size_does_not_set_the_number():
    counts = [(5, 1, 1), (10, 3, 20), (20, 8, 20), (40, 13, 20), (80, 19, 20), (160, 1, 1)]
    assert (
        40
        < SignificantCounts({size: PowerAtSize(size, *rest) for size, *rest in counts}).needed(0.8).size
        < 80
    )


def test_a_curve_that_levels_off_gives_the_size_at_which_it_crosses_the_target():
    hits = {20: 660, 30: 730, 45: 775, 60: 800, 80: 815, 110: 830, 200: 845, 450: 855, 1000: 860, 2000: 860}
    counts = SignificantCounts({size: PowerAtSize(size, hit, 1000) for size, hit in hits.items()})
    assert 50 < counts.needed(0.8).size < 80


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--effect nothing:aided=0.5", "Nobody there is asked"),
        ("--effect trust:nowhere=0.5", "no group or condition “nowhere”"),
        ("--effect big", "--effect"),
        ("--effect accuracy:aided=2", "out of reach"),
        ("--effect trust:aided=0.5 --effect gain:aided=-0.5", "another effect"),
        ("--dropout 0.1", "One in ten is 10"),
        ("--dropout 5 --dropout 6", "stated twice"),
        ("--careless nowhere=10", "no such group"),
        ("-n 1,2,3", "is not a size"),
        ("-n 5000", "from 2 to 2,000"),
        ("--target 0.8", "in percent"),
        ("--comparison absent", "The plan has: main"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(power, options, message):
    with pytest.raises(InputError, match=message):
        power(options)


def test_a_plan_without_comparisons_cannot_be_rehearsed(power):
    with pytest.raises(InputError, match="no comparison"):
        power("", comparisons=[])
