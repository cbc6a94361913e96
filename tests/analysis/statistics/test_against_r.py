import json
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from analysis import statistics as st

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())["cases"]


def tolerance(name, field):
    """R's own searches stop early: lme4's for variances, effectsize's and fisher.test's for intervals."""
    if field == "effect" and not name.startswith("mixed"):
        return {"rel": 1e-3, "abs": 1e-4}
    if name.startswith("mixed") or (name == "repeated ANOVA" and field.startswith("df")):
        return {"rel": 2e-4, "abs": 1e-9}
    return {"rel": 1e-7}


@pytest.mark.parametrize("name", CASES)
def test_a_statistic_equals_the_value_from_r(name):
    case = CASES[name]
    function, args = getattr(st, case["call"]), case["args"]
    if name.startswith("mixed"):
        function = partial(function, slopes=False)
    result = function(**args) if isinstance(args, dict) else function(*args)
    if "pair" in case:
        result = result[tuple(case["pair"])]
    for field, expected in case["expected"].items():
        found = result if field == "value" else getattr(result, field)
        found = astuple(found)[1:4] if isinstance(found, st.Estimate) else found
        assert np.asarray(found) == pytest.approx(
            np.array(expected, dtype=float), nan_ok=True, **tolerance(name, field)
        ), field
