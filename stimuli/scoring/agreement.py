"""How the systems score, and how each metric correlates with the human scores."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from stimuli.bulk import read_rows
from stimuli.models import HUMAN_SCORES, Collection, Translation
from stimuli.scoring.metrics import METRICS

HUMAN = (*HUMAN_SCORES, "mqm")


@dataclass
class Report:
    """Tables of text, each starting with its header, so that the command and the admin page show the same."""

    systems: list[list[str]]
    correlations: list[list[str]]
    settings: list[str]
    outdated: bool


def mqm_penalty(ratings: dict[str, dict[str, float]]) -> float | None:
    return fmean(ratings["mqm"].values()) if ratings.get("mqm") else None


def _number(value: float | None, places: int) -> str:
    return "" if value is None or math.isnan(value) else f"{value:.{places}f}"


def report(collection: Collection) -> Report:
    import numpy as np

    fields = ["passage__source_language", "passage__target_language", "system", "scores", "ratings"]
    translations = Translation.objects.filter(passage__collection=collection).order_by()
    members, scored, judged = defaultdict(list), [], []
    for index, (source, target, system, scores, ratings, *means) in enumerate(
        read_rows(translations, [*fields, *HUMAN_SCORES])
    ):
        members[f"{source}-{target}".strip("-"), system].append(index)
        scored.append(scores)
        judged.append((*means, mqm_penalty(ratings)))
    columns = zip(HUMAN, np.array(judged, dtype=float).reshape(-1, len(HUMAN)).T, strict=True)
    human = {name: values for name, values in columns if not np.isnan(values).all()}
    names = sorted(set().union(*scored), key=lambda name: (name not in METRICS, name))
    metrics = {name: np.array([scores.get(name) for scores in scored], dtype=float) for name in names}
    corpus = {(each["languages"], each["system"]): each for each in collection.system_scores}
    systems = {
        key: {name: _mean(values[rows]) for name, values in (metrics | human).items()}
        | dict.fromkeys(set(METRICS) & metrics.keys(), math.nan)  # these are not means of segments
        | corpus.get(key, {}).get("scores", {})
        for key, rows in sorted(members.items())
    }
    header = ["languages", "system", "segments", *metrics, *human]
    rows = [
        [
            *key,
            f"{len(members[key]):,}",
            *(_number(scores[name], 2 if name in METRICS else 3) for name in header[3:]),
        ]
        for key, scores in systems.items()
    ]
    settings = {f"{name}: {how}" for each in corpus.values() for name, how in each["settings"].items()}
    referenced = translations.exclude(passage__reference="", passage__extra_references=[])
    outdated = bool(corpus) and sum(each["segments"] for each in corpus.values()) != referenced.count()
    return Report([header, *rows], _correlations(metrics, human, systems), sorted(settings), outdated)


def _mean(values: Any) -> float:
    known = values[values == values]
    return float(known.mean()) if len(known) else math.nan


def _correlations(metrics: dict[str, Any], human: dict[str, Any], systems: dict[Any, Any]) -> list[list[str]]:
    if not metrics or not human:
        return []
    from analysis.statistics import correlation

    def coefficient(x: Any, y: Any, method: str = "pearson") -> str:
        result = correlation(x, y, method=method)
        return _number(result.effect.value, 3) if result.estimable and result.effect else "not estimable"

    # Systems can be compared only on the same test set.
    across_systems = len(systems) > 2 and len({languages for languages, _ in systems}) == 1
    rows = [
        [
            "metric",
            "human score",
            "segments",
            "Pearson",
            "Spearman",
            *["Pearson over systems"] * across_systems,
        ]
    ]
    for metric, x in metrics.items():
        for scale, y in human.items():
            row = [metric, scale, f"{int(((x == x) & (y == y)).sum()):,}"]
            row += [coefficient(x, y), coefficient(x, y, "spearman")]
            if across_systems:
                row.append(
                    coefficient(*([scores[name] for scores in systems.values()] for name in (metric, scale)))
                )
            rows.append(row)
    return rows
