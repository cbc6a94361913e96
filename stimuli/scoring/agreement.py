"""How the systems score, and how each metric correlates with the human scores."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import TYPE_CHECKING

from analysis.results.metrics import metric_name
from stimuli.models import HUMAN_SCORES, Collection, SystemScores, Translation
from stimuli.scoring.metrics import METRICS
from stimuli.segments import scored_against
from workspace.bulk import read_rows
from workspace.progress import progress_bar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

HUMAN = (*HUMAN_SCORES, "mqm")
System = tuple[str, str]  # a language pair and a name
Columns = dict[str, "np.ndarray"]


@dataclass
class MetricReport:
    """Tables of text, each starting with its header, so that the command and the admin page show the same."""

    systems: list[list[str]]
    correlations: list[list[str]]
    settings: list[str]
    outdated: bool
    system_names: set[str]
    # The systems that stood in for the references, if any did.
    against: str


def mqm_penalty(ratings: dict[str, dict[str, float]]) -> float | None:
    """Return the mean of the raters' MQM penalties, or None if nobody gave one."""
    return fmean(ratings["mqm"].values()) if ratings.get("mqm") else None


def _number(value: float | None, places: int) -> str:
    return "" if value is None or math.isnan(value) else f"{value:.{places}f}"


def _read(collection: Collection) -> tuple[dict[System, list[int]], Columns, Columns]:
    """Each system's row numbers, then the metrics and the human scores as arrays with NaN for missing."""
    import numpy as np

    fields = ["passage__source_language", "passage__target_language", "system", "scores", "ratings"]
    translations = Translation.objects.filter(passage__collection=collection).order_by()
    rows = progress_bar(
        "translations", read_rows(translations, [*fields, *HUMAN_SCORES]), translations.count()
    )
    members, scored, judged = defaultdict(list), [], []
    for index, (source, target, system, scores, ratings, *means) in enumerate(rows):
        members[f"{source}-{target}".strip("-"), system].append(index)
        scored.append(scores)
        judged.append((*means, mqm_penalty(ratings)))
    columns = np.array(judged, dtype=float).reshape(-1, len(HUMAN)).T
    human = {name: values for name, values in zip(HUMAN, columns, strict=True) if not np.isnan(values).all()}
    names = sorted(set().union(*scored), key=lambda name: (name not in METRICS, name))
    metrics = {name: np.array([scores.get(name) for scores in scored], dtype=float) for name in names}
    return members, metrics, human


def report(collection: Collection) -> MetricReport:
    members, metrics, human = _read(collection)
    stored: list[SystemScores] = collection.system_scores
    corpus = {(each["languages"], each["system"]): each for each in stored}
    names = [*metrics, *human]
    table = [["Languages", "System", "Segments", *map(_title, names)]]
    systems = {}
    for key, rows in sorted(members.items()):
        scores = {name: _mean(values[rows]) for name, values in (metrics | human).items()}
        # A system's BLEU, chrF and TER are not means of its segments'.
        scores |= dict.fromkeys(METRICS, math.nan)
        segments = len(rows)
        if key in corpus:
            scores |= corpus[key]["scores"]
            with_bleu = int(_is_known(metrics["bleu"][rows]).sum()) if "bleu" in metrics else 0
            segments = corpus[key].get("segments") or with_bleu or segments
        systems[key] = scores
        cells = [_number(scores[name], 2 if name in METRICS else 3) for name in names]
        table.append([*key, f"{segments:,}", *cells])
    settings = set()
    for entry in corpus.values():
        for name, how in entry["settings"].items():
            settings.add(f"{_title(name)}: {how}")
    size = sum(map(len, members.values()))
    outdated = any(each["collection_size"] != size for each in corpus.values())
    correlations = _correlations(metrics, human, systems)
    against = max(map(scored_against, settings), default="")
    system_names = {name for _, name in members}
    return MetricReport(table, correlations, sorted(settings), outdated, system_names, against)


def _title(name: str) -> str:
    if name == "mqm":
        return "MQM"
    if name in HUMAN:
        return name.replace("_", " ").capitalize()
    return metric_name(name)


def _is_known(values: "np.ndarray") -> "np.ndarray":
    return values == values  # only NaN differs from itself


def _mean(values: "np.ndarray") -> float:
    known = values[_is_known(values)]
    return float(known.mean()) if len(known) else math.nan


def _coefficient(x: "ArrayLike", y: "ArrayLike", method: str = "pearson") -> str:
    from analysis.statistics import correlation

    result = correlation(x, y, method=method)
    return _number(result.effect.value, 3) if result.estimable and result.effect else "not estimable"


def _correlations(
    metrics: Columns, human: Columns, systems: dict[System, dict[str, float]]
) -> list[list[str]]:
    # Systems can be compared only on the same test set.
    over_systems = len(systems) > 3 and len({languages for languages, _ in systems}) == 1
    rows = []
    for (metric, x), (scale, y) in product(metrics.items(), human.items()):
        segments = int((_is_known(x) & _is_known(y)).sum())
        row = [_title(metric), _title(scale), f"{segments:,}"]
        row += [_coefficient(x, y), _coefficient(x, y, "spearman")]
        if over_systems:
            by_metric = [scores[metric] for scores in systems.values()]
            by_people = [scores[scale] for scores in systems.values()]
            row.append(_coefficient(by_metric, by_people))
        rows.append(row)
    header = ["Metric", "Human score", "Segments", "Pearson", "Spearman", "Pearson over systems"]
    return [header[: len(rows[0])], *rows] if rows else []
