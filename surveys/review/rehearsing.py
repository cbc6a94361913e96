"""Rehearsals and simulations of a draft that has passed its review. Loads pandas."""

from collections import Counter

from analysis.errors import InputError
from analysis.rehearsal.assumptions import within_limits
from analysis.spec.design import Design
from surveys.models import Study
from surveys.review.checks import finish_review, quick_review
from surveys.review.intake import version_for_data
from surveys.simulation.participants import store_simulated


def draft_design(study: Study) -> Design:
    """Return the design of the draft as it is being edited, or raise InputError with its errors."""
    # A rehearsal needs no task's slow work, so it runs on a server that could not publish.
    reviewed = finish_review(quick_review(study), with_server=False)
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
