"""Trust curves: each group's mean ratings from item to item."""

from collections import defaultdict
from dataclasses import astuple
from itertools import product

import numpy as np
import pandas as pd

from analysis.data.dataset import Dataset
from analysis.data.strata import Floats
from analysis.spec.layout import pools
from analysis.spec.plan import Curve
from analysis.statistics import summarize

MOST_DEFAULT_CURVES = 4
MOST_DEFAULT_PANELS = 12
SUMMARY = ["n", "mean", "sd", "median", "low", "high"]


def curves_of(data: Dataset) -> list[Curve]:
    """The plan's curves or, failing those, the ratings that share the first one's range."""
    if data.plan.curves:
        return [curve for curve in data.plan.curves if not curve.against]
    if len(pools(data.scorer.layouts)) > MOST_DEFAULT_PANELS:
        return []
    ranges = {}
    for layout in data.scorer.layouts:
        for _, question in layout.asked:
            if question.is_rating and len({c.item for c in layout.answers(question.key)}) > 1:
                codes = [option.code for option in question.options]
                ranges[question.key] = (codes, question.minimum, question.maximum)
    alike = [key for key, found in ranges.items() if found == next(iter(ranges.values()))]
    return [Curve(key, before=key) for key in alike[:MOST_DEFAULT_CURVES]]


def by_position(data: Dataset) -> bool:
    """Whether the people on one curve saw different items, or the same in different orders."""
    layouts = data.scorer.layouts
    for groups, version in product(pools(layouts).values(), data.context.designs):
        if len({tuple(e.items) for e in layouts if e.group.key in groups and e.version == version}) > 1:
            return True
    return any(layout.shuffled for layout in layouts)


def curve_points(data: Dataset) -> pd.DataFrame:
    """`item` may be the position seen, and `group` a condition that several groups share."""
    samples: dict[tuple[str, str, str, str], list[Floats]] = defaultdict(list)
    shuffled = by_position(data)
    names = {group: name for name, groups in pools(data.scorer.layouts).items() for group in groups}
    for curve in curves_of(data):
        # The newest version sets the order of the items.
        for stratum in sorted(data.scorer.strata, key=lambda each: -each.layout.version):
            trials = [trial for trial in stratum.layout.trials(curve.before) if trial.item]
            items = [str(position + 1) if shuffled else trial.item for position, trial in enumerate(trials)]
            analyzed = data.exclusions.analyzed[stratum.rows]
            for moment, name in zip(("before", "after"), curve.inputs, strict=False):
                seen = stratum.as_seen(name, trials)
                for item, values in zip(items, seen[:, analyzed], strict=True):
                    samples[curve.key, names[stratum.layout.group.key], item, moment].append(values)
    rows = [(*point, *astuple(summarize(np.concatenate(parts)))) for point, parts in samples.items()]
    return pd.DataFrame(rows, columns=["curve", "group", "item", "moment", *SUMMARY])
