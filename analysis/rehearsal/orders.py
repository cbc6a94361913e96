"""The order in which each simulated participant meets the pages."""

import numpy as np
from numpy.typing import NDArray

from analysis.rehearsal.people import People
from analysis.spec.design import Group

Whole = NDArray[np.intp]


def page_order(group: Group, people: People) -> Whole:
    """Return a row of page indexes for each person, shuffled by the same rule as `Group.order_for`."""
    parts = []
    for number, run in enumerate(group.runs):
        pages = np.array([page for trial in run.trials for page in trial], dtype=np.intp)
        if run.shuffle and run.trials:
            draws = np.array([people.chance.uniform(f"trial {number} {i}") for i in range(len(run.trials))])
            by_page = np.repeat(draws, [len(trial) for trial in run.trials], axis=0)
            parts.append(pages[by_page.T.argsort(axis=1, kind="stable")])
        else:
            parts.append(np.tile(pages, (people.count, 1)))
    return np.hstack(parts)


def page_orders(group: Group, order: Whole) -> np.ndarray:
    """Return the orders as participants.csv has them: joined by commas, or empty if nothing is shuffled."""
    if not group.shuffles:
        return np.full(len(order), "", dtype=object)
    return np.array([",".join(map(str, row)) for row in order.tolist()], dtype=object)
