"""Writes agreement.json: simulated ratings, and what other implementations make of them.

Run it from this folder, in an environment that has the packages krippendorff and statsmodels.
"""

import json
from importlib.metadata import version
from pathlib import Path

import krippendorff
import numpy as np
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

# Units, raters, the values that can be given, and the share of ratings missing.
SHAPES = {
    "two raters, yes or no": (30, 2, [0, 1], 0),
    "five raters": (25, 5, [1, 2, 3, 4, 5], 0),
    "gaps": (40, 4, [1, 2, 3, 4, 5], 0.4),
    "uneven values": (20, 6, [-3, 0, 1, 10, 50], 0.2),
}


def cases():
    draw = np.random.default_rng(7)
    for name, (units, raters, values, missing) in SHAPES.items():
        leanings = draw.uniform(0, len(values), (units, 1)) + draw.normal(0, 0.8, (units, raters))
        table = np.array(values, dtype=float)[leanings.astype(int).clip(0, len(values) - 1)]
        table[draw.random(table.shape) < missing] = np.nan
        ratings = np.where(np.isnan(table), None, table).tolist()
        for level in ("nominal", "ordinal", "interval"):
            alpha = krippendorff.alpha(table.T, level_of_measurement=level)
            yield f"Krippendorff, {name}, {level}", "krippendorff_alpha", [ratings, level], alpha
        if not missing:
            counts = aggregate_raters(table)[0]
            yield f"Fleiss, {name}", "fleiss_kappa", [counts.tolist()], fleiss_kappa(counts)


versions = json.dumps({name: version(name) for name in ("krippendorff", "statsmodels")})
lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(case)}" for name, *case in cases())
Path("agreement.json").write_text(f'{{"versions": {versions}, "cases": {{\n{lines}\n}}}}\n')
