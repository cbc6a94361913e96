"""Human scores: one for each translation, or one for each rater, standardised within the rater."""

import math
from collections import defaultdict
from collections.abc import Callable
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
        self.readers = {
            field: score_reader(table, mapping[field], raters, pairs)
            for field in HUMAN_SCORES
            if field in mapping
        }
        # Of the passage in hand, by field and system.
        self.gathered: dict[tuple[str, str], Repeats] = defaultdict(lambda: defaultdict(list))
        self.raters: dict[str, set[str]] = defaultdict(set)
        self.left_out: dict[str, Repeats] = defaultdict(lambda: defaultdict(list))

    def add(
        self, pending: PendingImport, translation: PendingRow | None, index: int, place: FileLine
    ) -> None:
        """Scores of a translation that is left out still count toward their rater's mean and spread."""
        for field, scores_of in self.readers.items():
            for rater, score in scores_of(index).items():
                if abs(score) > LARGEST:
                    pending.refuse(place, f"the {field} {score:g} is too large to be a rating")
                elif rater and translation:
                    self.gathered[field, translation["system"]][rater].append(score)
                elif rater:
                    self.left_out[field][rater].append(score)
                elif translation:
                    pending.give(translation, place, **{field: score})

    def finish_passage(self, passage: PendingRow) -> None:
        for (field, system), by_rater in self.gathered.items():
            translation = passage.translations[system]
            self.raters[field].update(by_rater)
            scores = {rater: fmean(repeats) for rater, repeats in by_rater.items()}
            if not field.endswith("_z"):
                scores = add_ratings(translation, field, scores)
            translation.given[field] = fmean(scores.values())
        self.gathered.clear()

    def finish(self, pending: PendingImport) -> None:
        for field, raters in self.raters.items():
            named = {rater for rater in raters if rater[0] != ANONYMOUS}
            if named and not field.endswith("_z") and f"{field}_z" not in self.readers:
                standardise(pending, field, named, self.left_out[field])


def add_ratings(translation: PendingRow, scale: str, scores: RaterScores) -> RaterScores:
    """Add the scores to other raters' earlier ones, and return them all."""
    ratings = translation["ratings"]
    ratings[scale] = {**ratings.get(scale, {}), **scores}
    translation.given["ratings"] = ratings
    return ratings[scale]


def score_reader(
    table: Table, columns: list[str], raters: list[str], pairs: list[str]
) -> Callable[[int], RaterScores]:
    """Return a function from a row's index to its scores on one scale.

    `raters` and `pairs` hold each row's rater and language pair.
    """
    if len(columns) == 1:
        cells = table.column(columns[0])
        if any(cell.lstrip().startswith("[") for cell in cells):
            return lambda index: _listed(cells[index], table.place(table.lines[index]))
    numbers = {name: table.numbers(name) for name in columns}

    def scores_of(index: int) -> RaterScores:
        scores = {}
        for name, column in numbers.items():
            if (score := column[index]) is not None:
                # Files for different language pairs reuse the same column names for different people.
                rater = f"{pairs[index]} {name}".strip() if len(columns) > 1 else raters[index]
                scores[rater] = score
        return scores

    return scores_of


def _listed(cell: str, place: str) -> RaterScores:
    parts = enumerate(cell.strip().strip("[]").split(","), 1)
    try:
        return {f"{ANONYMOUS}{number}": parse_number(part) for number, part in parts if not is_missing(part)}
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from error


def standardise(pending: PendingImport, scale: str, raters: set[str], left_out: Repeats) -> None:
    """Set z-scores from all that each rater scored in the collection, whatever the order of imports."""
    pools = defaultdict(list, left_out)
    for passage in pending.passages():
        for translation in passage.translations.values():
            for rater, score in translation["ratings"].get(scale, {}).items():
                pools[rater].append(score)
    norms = {}
    for rater, pool in pools.items():
        if min(pool) < max(pool) and rater[0] != ANONYMOUS:
            mean = fmean(pool)
            norms[rater] = mean, math.sqrt(math.fsum((each - mean) ** 2 for each in pool) / (len(pool) - 1))
    for passage in pending.passages():
        for translation in passage.translations.values():
            scores = translation["ratings"].get(scale, {})
            if not raters.isdisjoint(scores):
                z = [
                    (score - norms[rater][0]) / norms[rater][1]
                    for rater, score in scores.items()
                    if rater in norms
                ]
                translation.given[f"{scale}_z"] = fmean(z) if z else None
        pending.put(passage)
    if flat := sorted(raters - norms.keys()):
        pending.notes.append(
            f"No {scale} z-scores from raters whose scores never vary: {', '.join(flat[:10])}."
        )
