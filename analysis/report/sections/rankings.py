"""The section of a study in which people rank translations."""

import numpy as np

from analysis.data.dataset import Dataset
from analysis.report import apa
from analysis.report.blocks import ReportPart, ReportSection, ReportTable
from analysis.results.metrics import metric_name
from analysis.results.rankings import Ranking, pairs_agreeing, rankings


def rankings_section(data: Dataset) -> ReportSection:
    found = rankings(data)
    blocks: list[ReportPart] = [_ranking(ranking, number) for number, ranking in enumerate(found, 1)]
    if metrics := sorted({metric for ranking in found for metric in ranking.metrics}):
        blocks.insert(0, _overall(found, metrics, data.scorer.size))
    return ReportSection("rankings", "People's rankings beside the metrics", blocks)


def _overall(found: list[Ranking], metrics: list[str], participants: int) -> ReportTable:
    rows = []
    for metric in metrics:
        pairs = pairs_agreeing(found, metric, participants)
        scored = [ranking for ranking in found if metric in ranking.metrics and len(ranking.rows)]
        same_best = sum(_has_same_best(ranking, metric) for ranking in scored)
        interval = apa.ABSENT if np.isnan(pairs.low) else f"[{pairs.low:.1f}, {pairs.high:.1f}]"
        share = f"{pairs.mean:.1f}" if pairs.n else "not estimable"
        rows.append([metric_name(metric), f"{pairs.n:,}", share, interval, f"{same_best} of {len(scored)}"])
    return ReportTable(
        "rankings",
        "How often people order translations as each metric does",
        ["Metric", "n", "Pairs in the same order (%)", "95% CI", "Same best translation"],
        rows,
        "One value for each participant, over the pairs that the metric does not tie. Chance is 50%.",
    )


def _has_same_best(ranking: Ranking, metric: str) -> bool:
    by_people, by_metric = ranking.people_ranks, ranking.metric_ranks(metric)
    return np.array_equal(by_people == by_people.min(), by_metric == by_metric.min())


def _place(rank: float) -> str:
    return apa.ABSENT if np.isnan(rank) else f"{rank:g}"


def _ranking(ranking: Ranking, number: int) -> ReportTable:
    people, means, metrics = ranking.people_ranks, ranking.mean_ranks, ranking.metrics
    places = {metric: ranking.metric_ranks(metric) for metric in metrics}
    rows = [
        [
            f"{option.label}\n{option.system}",
            f"{_place(people[index])}\n{apa.number(means[index])}",
            *(f"{_place(places[metric][index])}\n{option.scores[metric]:.2f}" for metric in metrics),
        ]
        for index, option in sorted(enumerate(ranking.options), key=lambda pair: people[pair[0]])
    ]
    return ReportTable(
        f"ranking-{number}-{ranking.item}",
        f"Ranks in item {ranking.item} ({ranking.question}, n = {len(ranking.rows):,})",
        ["Translation", "People", *map(metric_name, metrics)],
        rows,
        "1 is best. Under each rank is the mean rank or the score that it comes from.",
    )
