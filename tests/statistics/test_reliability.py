from math import isnan, nan

import numpy as np
import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from analysis import statistics as st

# The worked example of Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011), by rater.
RATERS = [
    [1, 2, 3, 3, 2, 1, 4, 1, 2, nan, nan, nan],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, nan, 3],
    [nan, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, nan],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, nan],
]


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_krippendorffs_alpha_equals_his_worked_example(level, published):
    assert st.krippendorff_alpha(np.transpose(RATERS), level) == pytest.approx(published, abs=5e-4)


def test_fleiss_kappa_equals_statsmodels():
    counts = np.random.default_rng(0).multinomial(6, [0.6, 0.3, 0.1], 25)
    assert st.fleiss_kappa(counts) == pytest.approx(fleiss_kappa(counts))


@pytest.mark.parametrize("coefficient", [st.cronbach_alpha, st.krippendorff_alpha, st.fleiss_kappa])
@pytest.mark.parametrize("table", [[], [[2], [2]]])
def test_agreement_needs_something_to_disagree_on(coefficient, table):
    assert isnan(coefficient(table))
