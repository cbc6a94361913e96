"""Stated effects, measured on fresh people with pandas alone."""

import numpy as np
import pandas as pd
import pytest

from analysis.rehearsal.assumptions import Assumption
from analysis.rehearsal.calibration import calibrate
from analysis.rehearsal.people import Chance, People
from analysis.rehearsal.pool import pool_chance
from tests.analysis.rehearsal.designs import LATIN_SQUARE, TWO_GROUPS, generator

pytestmark = pytest.mark.django_db


def frames(text, *assumptions, **changes):
    made = generator(text, *assumptions, **changes)
    shifts = calibrate(made, pool_chance(made.design, 0))
    return [
        made.sample(
            group, People(Chance(20_000, [7, i]), assumptions, group.key), shifts.get(group.key, {})
        ).frame()
        for i, group in enumerate(made.design.groups)
    ]


def d(a, b):
    return (a.mean() - b.mean()) / np.sqrt((a.var() + b.var()) / 2)


@pytest.mark.parametrize("size", [0.5, -1.5])
def test_an_effect_holds_on_the_five_point_answers(size):
    plain, aided = frames(TWO_GROUPS, Assumption("effect", size, "trust", "aided"))
    assert set(aided.trust) == {1, 2, 3, 4, 5}
    assert d(aided.trust, plain.trust) == pytest.approx(size, abs=0.04)


def test_an_effect_on_a_difference_leaves_the_earlier_answer_alone():
    plain, aided = frames(TWO_GROUPS, Assumption("effect", 0.8, "gain", "aided"))
    assert d(aided.trust - aided.before, plain.trust - plain.before) == pytest.approx(0.8, abs=0.04)
    assert d(aided.before, plain.before) == pytest.approx(0, abs=0.04)


def test_effects_on_overlapping_scores_hold_together():
    effects = Assumption("effect", 0.3, "gain", "aided"), Assumption("effect", -0.6, "before", "aided")
    plain, aided = frames(TWO_GROUPS, *effects)
    assert d(aided.trust - aided.before, plain.trust - plain.before) == pytest.approx(0.3, abs=0.04)
    assert d(aided.before, plain.before) == pytest.approx(-0.6, abs=0.04)


def test_an_effect_holds_on_a_share_correct():
    plain, aided = frames(TWO_GROUPS, Assumption("effect", 0.4, "accuracy", "aided"))
    assert d(aided.quiz == 2, plain.quiz == 2) == pytest.approx(0.4, abs=0.04)


def test_an_effect_in_a_condition_follows_it_through_a_latin_square():
    first, second = frames(LATIN_SQUARE, Assumption("effect", 0.5, "trust", condition="aided"))
    aided = pd.concat([first.i3_trust + first.i4_trust, second.i1_trust + second.i2_trust])
    plain = pd.concat([first.i1_trust + first.i2_trust, second.i3_trust + second.i4_trust])
    assert d(aided, plain) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("stated", [0, 0.7])
def test_a_persons_ratings_are_correlated(stated):
    plain, _ = frames(TWO_GROUPS, Assumption("correlation", stated))
    assert plain.before.corr(plain.trust) == pytest.approx(0.9 * stated, abs=0.04)
