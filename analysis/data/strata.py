"""The participants of one version and group. They were all asked the same, so they are scored together."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from analysis.spec.design import Column, Question
from analysis.spec.layout import EVERYTHING, Cell, Layout, Scope
from analysis.spec.plan import Score

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

# In place of the page order of someone whose items were shuffled by another tool.
UNKNOWN_ORDER = "?"


def mean_of_present(matrix: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.nansum(matrix, axis=0) / np.count_nonzero(~np.isnan(matrix), axis=0)


def precision_recall_f1(right: Floats, found: Floats, expected: Floats) -> tuple[Floats, Floats, Floats]:
    """NaN where there is nothing to divide by."""
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = np.array([right / found, right / expected, 2 * right / (found + expected)])
    precision, recall, f1 = np.where(np.isfinite(rates), rates, np.nan)
    return precision, recall, f1


class Stratum:
    """`read`, `orders` and `finished` cover all participants, of whom `rows` picks these."""

    def __init__(
        self,
        layout: Layout,
        rows: Rows,
        read: Callable[[str], Floats],
        orders: NDArray,
        finished: Mask | None = None,
    ) -> None:
        self.layout, self.rows = layout, rows
        self._finished = True if finished is None else finished[rows]
        self._read, self._orders = read, orders
        self._values: dict[tuple[str, Scope], Floats] = {}

    def column(self, name: str) -> Floats:
        return self._read(name)[self.rows]

    def stack(self, arrays: Sequence[NDArray]) -> Floats:
        """A row for each array and a column for each participant, even where there is none of either."""
        return np.array(arrays, dtype=float).reshape(len(arrays), len(self.rows))

    def value(self, name: str, scope: Scope = EVERYTHING, owner: str = "") -> Floats:
        """One value for each participant. A question that was asked more than once is averaged."""
        score = None if name == owner else self.layout.scores.get(name)
        if score is None:
            return mean_of_present(
                self.stack([self.column(c.column) for c in self.layout.answers(name, scope)])
            )
        if (name, scope) not in self._values:
            self._values[name, scope] = self._score(score, scope.inside(score))
        return self._values[name, scope]

    def by_trial(self, name: str, trials: list[Cell], owner: str = "") -> Floats:
        return self.stack([self.value(name, Scope.at(trial), owner) for trial in trials])

    def _score(self, score: Score, scope: Scope) -> Floats:
        match score.kind:
            case "answer":
                return self.value(score.question, scope, score.key)
            case "mean" | "total":
                trials = self.layout.trials(score.question, scope, score.key)
                matrix = self.by_trial(score.question, trials, score.key)
                return matrix.sum(axis=0) if score.kind == "total" and trials else mean_of_present(matrix)
            case "correct":
                questions = [question for _, question in self.layout.scored(score, scope)]
                # Someone who answered none of them has no score, rather than the worst.
                answered = ~np.isnan(self.stack([self.marks(q) for q in questions])).all(axis=0)
                strict = self.stack([self.strict_marks(q) for q in questions])
                return np.where(answered, 100 * mean_of_present(strict), np.nan)
            case "d_prime" | "criterion":
                signal, noise = self.layout.signal_and_noise(score, scope)
                # The false-alarm rate is one minus the share right, so its z has the other sign.
                hits, false_alarms = self._z_of_share_right(signal), -self._z_of_share_right(noise)
                return hits - false_alarms if score.kind == "d_prime" else -(hits + false_alarms) / 2
            case "precision" | "recall" | "f1":
                rates = precision_recall_f1(*self.totals(score, scope))
                return rates[("precision", "recall", "f1").index(score.kind)]
            case "scale":
                return mean_of_present(self.scale_parts(score, scope))
            case "sum":
                added, taken = (
                    self.stack([self.value(name, scope, score.key) for name in names]).sum(axis=0)
                    for names in (score.add, score.subtract)
                )
                return added - taken
            case "agreement":
                ranks, measured = self.ranked_and_measured(score, scope)
                one, other = np.triu_indices(len(ranks), 1)
                same = np.sign((ranks[other] - ranks[one]) * (measured[one] - measured[other]))
                return 50 + 50 * same.sum(axis=0) / (len(same) or np.nan)
            case _:
                return self._around(score, scope)

    def ranked_and_measured(self, score: Score, scope: Scope = EVERYTHING) -> tuple[Floats, Floats]:
        """A row for each option of the ranking: the rank given to it, and the score that goes with it."""
        columns = ranking.columns if (ranking := self.layout.ranking(score)) else []
        measured = [self.value(name, scope, score.key) for name in score.questions[: len(columns)]]
        return self.stack([self.column(column.name) for column in columns]), self.stack(measured)

    def totals(self, score: Score, scope: Scope) -> Floats:
        """Rows of right, found and expected, each summed over the trials that have them all."""
        trials = self.layout.trials(score.question, scope, score.key)
        names = (score.question, score.found or score.question, score.expected or score.question)
        counts = np.array([self.by_trial(name, trials, score.key) for name in names])
        whole = ~np.isnan(counts).any(axis=0)
        return np.where(whole.any(axis=0), np.where(whole, counts, 0).sum(axis=1), np.nan)

    def _z_of_share_right(self, cells: list[Cell]) -> Floats:
        """With the log-linear correction for everyone, so that shares of 0 and 1 stay finite."""
        marks = self.stack([self.marks(cell.question) for cell in cells if cell.question])
        answered = np.count_nonzero(~np.isnan(marks), axis=0)
        return np.where(answered, ndtri((np.nansum(marks, axis=0) + 0.5) / (answered + 1)), np.nan)

    def marks(self, question: Question) -> Floats:
        """1 where right, 0 where wrong and NaN where unanswered."""
        answers = self.stack([self.column(column.name) for column in question.columns])
        right = np.all([_right(*pair) for pair in zip(question.columns, answers, strict=True)], axis=0)
        return np.where(np.isnan(answers).all(axis=0), np.nan, right)

    def strict_marks(self, question: Question) -> Floats:
        """A question that a finisher was shown and left blank is wrong."""
        marks = self.marks(question)
        return np.where(np.isnan(marks) & self._finished & self.shown(question), 0, marks)

    def shown(self, question: Question) -> Mask:
        if question.shown_if is None:
            return np.ones(len(self.rows), dtype=bool)
        answers = self.stack([self.column(name) for name in question.shown_if.columns])
        return np.asarray(np.isin(answers, question.shown_if.values).any(axis=0))

    def scale_parts(self, score: Score, scope: Scope) -> Floats:
        """A row for each question or, in a scale of one question, for each time that it was asked."""
        parts = []
        for name in score.questions:
            if name != score.key and name in self.layout.scores:
                parts.append(self.stack([self.value(name, scope)]))
            else:
                parts.append(self.stack([self._mirrored(cell) for cell in self.layout.answers(name, scope)]))
        return parts[0] if len(parts) == 1 else self.stack([mean_of_present(part) for part in parts])

    def _mirrored(self, cell: Cell) -> Floats:
        answers, question = self.column(cell.column), cell.question
        if question is None or not question.reverse_coded:
            return answers
        codes = [option.code for option in question.options]
        ends = (min(codes), max(codes)) if codes else (question.minimum, question.maximum)
        return np.array(ends, dtype=float).sum() - answers

    def _around(self, score: Score, scope: Scope) -> Floats:
        """Compares an item with its neighbour in the order that each participant saw."""
        trials = self.layout.trials(score.question, EVERYTHING, score.key)
        order, seen = self.order(trials), self.as_seen(score.question, trials, score.key)
        focal = {(cell.item, cell.condition) for cell in self.layout.cells(score.question, scope, score.key)}
        is_focal = np.array([(trial.item, trial.condition) in focal for trial in trials], dtype=bool)[order]
        steps = np.diff(seen, axis=0)
        at_item = is_focal[:-1] if score.kind == "recovery" else is_focal[1:]
        return mean_of_present(np.where(at_item, -steps if score.kind == "drop" else steps, np.nan))

    @cached_property
    def unordered(self) -> Mask:
        return np.asarray(self._orders[self.rows] == UNKNOWN_ORDER) & self.layout.shuffled

    def as_seen(self, name: str, trials: list[Cell], owner: str = "") -> Floats:
        """A row for each position, with no value where it is unknown which trial came there."""
        seen = np.take_along_axis(self.by_trial(name, trials, owner), self.order(trials), axis=0)
        shuffled = np.isin([trial.page for trial in trials], self.layout.shuffled_pages)
        return np.where(np.outer(shuffled, self.unordered), np.nan, seen)

    def order(self, trials: list[Cell]) -> Rows:
        """For each participant, a column of indexes into `trials`, from the first seen to the last."""
        if not self.layout.shuffled:
            return np.repeat(np.arange(len(trials))[:, np.newaxis], len(self.rows), axis=1)
        return np.argsort(self._positions[[trial.page for trial in trials]], axis=0, kind="stable")

    @cached_property
    def _positions(self) -> NDArray[np.int32]:
        designed = self.layout.group.page_order
        positions = np.zeros((len(self.layout.design.pages), len(self.rows)), dtype=np.int32)
        for person, stored in enumerate(self._orders[self.rows]):
            pages = list(map(int, stored.split(","))) if stored not in ("", UNKNOWN_ORDER) else designed
            positions[pages, person] = np.arange(len(pages))
        return positions


def _right(column: Column, answers: Floats) -> Mask:
    low = -np.inf if column.right_from is None else column.right_from
    high = np.inf if column.right_to is None else column.right_to
    in_range = (answers >= low) & (answers <= high)
    return in_range & np.isin(answers, column.right_values) if column.right_values else in_range
