"""Human scores: one for each translation, or one for each rater, standardised within the rater."""

import math
from collections import defaultdict
from statistics import fmean

from analysis.errors import InputError
from analysis.tables import Table, is_missing, parse_number
from stimuli.importers.pending import FileLine, PendingImport, PendingRow
from stimuli.models import HUMAN_SCORES
from workspace.matching import ColumnMap

# Scores listed in one cell do not say who gave them, so they cannot be standardised.
ANONYMOUS = "#"
LARGEST = 1e9
RaterScores = dict[str, float]  # by rater; the key is empty for a score that is no single rater's
Repeats = dict[str, list[float]]


class TableRatings:
    def __init__(self, table: Table, mapping: ColumnMap, raters: list[str], pairs: list[str]) -> None:
        self.columns = {
            field: read_scores(table, mapping[field], raters, pairs)
            for field in HUMAN_SCORES
            if field in mapping
        }
        self.gathered: dict[str, dict[PendingRow, Repeats]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(list))
        )
        self.left_out: dict[str, Repeats] = defaultdict(lambda: defaultdict(list))

    def add(
        self, pending: PendingImport, translation: PendingRow | None, index: int, place: FileLine
    ) -> None:
        """Scores of a translation that is left out still count toward their rater's mean and spread."""
        for field, column in self.columns.items():
            for rater, score in column[index].items():
                if abs(score) > LARGEST:
                    pending.refuse(place, f"the {field} {score:g} is too large to be a rating")
                elif rater and translation:
                    self.gathered[field][translation][rater].append(score)
                elif rater:
                    self.left_out[field][rater].append(score)
                elif translation:
                    pending.give(translation, place, **{field: score})

    def finish(self, pending: PendingImport) -> None:
        for field, gathered in self.gathered.items():
            for translation, by_rater in gathered.items():
                scores = {rater: fmean(repeats) for rater, repeats in by_rater.items()}
                if not field.endswith("_z"):
                    scores = add_ratings(translation, field, scores)
                translation.given[field] = fmean(scores.values())
            if not field.endswith("_z") and f"{field}_z" not in self.columns:
                raters = {rater for by_rater in gathered.values() for rater in by_rater}
                _standardise(
                    pending, field, {rater for rater in raters if rater[0] != ANONYMOUS}, self.left_out[field]
                )


def add_ratings(translation: PendingRow, scale: str, scores: RaterScores) -> RaterScores:
    """Add the scores to other raters' earlier ones, and return them all."""
    ratings = translation["ratings"]
    ratings[scale] = {**ratings.get(scale, {}), **scores}
    translation.given["ratings"] = ratings
    return ratings[scale]


def read_scores(table: Table, columns: list[str], raters: list[str], pairs: list[str]) -> list[RaterScores]:
    """Return each row's scores on one scale, given each row's rater and language pair."""
    if len(columns) > 1:
        # Files for different language pairs reuse the same column names for different people.
        rows = zip(*map(table.numbers, columns), strict=True)
        return [
            {
                f"{pair} {name}".strip(): score
                for name, score in zip(columns, row, strict=True)
                if score is not None
            }
            for pair, row in zip(pairs, rows, strict=True)
        ]
    cells = table.column(columns[0])
    if any(cell.lstrip().startswith("[") for cell in cells):
        return [_listed(cell, table.place(line)) for line, cell in zip(table.lines, cells, strict=True)]
    scores = table.numbers(columns[0])
    return [{} if score is None else {rater: score} for rater, score in zip(raters, scores, strict=True)]


def _listed(cell: str, place: str) -> RaterScores:
    parts = enumerate(cell.strip().strip("[]").split(","), 1)
    try:
        return {f"{ANONYMOUS}{number}": parse_number(part) for number, part in parts if not is_missing(part)}
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from error


def _standardise(pending: PendingImport, scale: str, raters: set[str], left_out: Repeats) -> None:
    """Set z-scores from all that each rater scored in the collection, whatever the order of imports."""
    rated = [(translation, translation["ratings"].get(scale, {})) for _, translation in pending.pairs()]
    pools = defaultdict(list, left_out)
    for _, scores in rated:
        for rater, score in scores.items():
            pools[rater].append(score)
    norms = {}
    for rater, pool in pools.items():
        if min(pool) < max(pool) and rater[0] != ANONYMOUS:
            mean = fmean(pool)
            norms[rater] = mean, math.sqrt(math.fsum((each - mean) ** 2 for each in pool) / (len(pool) - 1))
    for translation, scores in rated:
        if not raters.isdisjoint(scores):
            z = [
                (score - norms[rater][0]) / norms[rater][1]
                for rater, score in scores.items()
                if rater in norms
            ]
            translation.given[f"{scale}_z"] = fmean(z) if z else None
    if flat := sorted(raters - norms.keys()):
        pending.notes.append(
            f"No {scale} z-scores from raters whose scores never vary: {', '.join(flat[:10])}."
        )
