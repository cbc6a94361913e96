import json
from math import isnan
from pathlib import Path

import pytest

from analysis import statistics as st

CASES = json.loads(Path(__file__).with_name("agreement.json").read_text())["cases"]


@pytest.mark.parametrize("name", CASES)
def test_agreement_equals_another_implementations(name):
    call, arguments, expected = CASES[name]
    assert getattr(st, call)(*arguments) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("coefficient", [st.cronbach_alpha, st.krippendorff_alpha, st.fleiss_kappa])
@pytest.mark.parametrize("table", [[], [[2], [2]]])
def test_agreement_needs_something_to_disagree_on(coefficient, table):
    assert isnan(coefficient(table))
