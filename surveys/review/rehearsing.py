"""Rehearsals and simulations of a draft that has passed its review. Loads pandas."""

from collections import Counter

from analysis.errors import InputError
from analysis.rehearsal.assumptions import within_limits
from analysis.spec.design import Design
from surveys.models import Study
from surveys.review.checks import review
from surveys.review.intake import version_for_data
from surveys.simulation.participants import store_simulated


def draft_design(study: Study) -> Design:
    """Return the design of the draft as it is being edited, or raise InputError with its errors."""
    reviewed = review(study)
    if reviewed.errors:
        raise InputError.listing(
            f"Fix “{study.slug}” before rehearsing it:", [e.message for e in reviewed.errors]
        )
    return reviewed.design


def simulate(study: Study, n: int, seed: int = 1) -> Counter[str]:
    """Replace the study's simulated participants with `n` new ones, and count them by status."""
    within_limits("number of participants", n)
    within_limits("seed", seed)
    return store_simulated(study, version_for_data(study), n, seed)
