"""The random terms that the data can tell apart, and their columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.statistics.models.design import Design, Term, count
from analysis.statistics.models.details import Group, RandomTerm
from analysis.statistics.samples import Floats, Integers

# A pattern of covariance adds nothing if less than this share of it is new.
REDUNDANT = 1e-9


@dataclass(frozen=True, eq=False)
class Column:
    """A random term in the data. Each row has one of its unit's `width` effects, times a value."""

    term: RandomTerm
    width: int
    place: Integers
    values: Floats

    @cached_property
    def mean_square(self) -> float:
        return float(self.values @ self.values) / len(self.values)

    @property
    def likely_variance(self) -> float:
        """Where a search starts. People and items usually differ more in their means than in their slopes."""
        return (0.05 if self.term.term else 0.3) / self.mean_square


@dataclass(frozen=True, eq=False)
class Grouping:
    """The participants or the items. Their `kinds` are the cells of factors that never vary within one."""

    unit: Integers
    columns: list[Column]
    kinds: int
    constant_covariates: int

    @cached_property
    def units(self) -> int:
        return count(self.unit)

    @cached_property
    def width(self) -> int:
        """The number of random effects of one unit."""
        return sum(column.width for column in self.columns)

    @cached_property
    def effects(self) -> int:
        return self.units * self.width

    @property
    def residual_df(self) -> int:
        """How many units are left once the fixed part has been estimated."""
        return self.units - self.kinds - self.constant_covariates

    @property
    def cautious_df(self) -> int:
        """One less than the units of each kind. Each kind makes maximum likelihood's variance smaller."""
        return max(1, (self.units - self.constant_covariates) // self.kinds - 1)


def grouping_of(design: Design, group: Group, unit: Integers, slopes: bool) -> Grouping:
    varying = set(design.varying_within(unit))
    terms = [term for term in design.terms if slopes and varying.issuperset(term)]
    candidates = [_column(design, group, term) for term in [(), *terms]]
    return Grouping(
        unit,
        _identifiable(candidates, unit),
        kinds=design.cells(design.levels.keys() - varying),
        constant_covariates=len(design.covariates.keys() - varying),
    )


def _column(design: Design, group: Group, term: Term) -> Column:
    split = tuple(name for name in term if len(design.levels.get(name, ())) > 2)
    slope = tuple(name for name in term if name not in split)
    values = np.ones(len(design.y))
    for name in slope:
        values *= design.covariates[name] if name in design.covariates else 1 - 2 * design.codes[name]
    return Column(RandomTerm(group, term, slope, split), design.cells(split), design.cell_of(split), values)


def _identifiable(candidates: list[Column], unit: Integers) -> list[Column]:
    """Keep each term whose pattern of covariance is no mixture of the residual's and the earlier terms'.

    A slope fails this where a person has one trial in each condition, for it then looks like the residual.
    """
    kept: list[Column] = []
    overlaps = np.array([[float(len(unit))]])
    for column in candidates:
        shared = np.array([column.values @ column.values, *(_overlap(column, each, unit) for each in kept)])
        own = _overlap(column, column, unit)
        if own - shared @ np.linalg.solve(overlaps, shared) > REDUNDANT * own:
            kept.append(column)
            overlaps = np.vstack([np.column_stack([overlaps, shared]), np.append(shared, own)])
    return kept


def _overlap(first: Column, second: Column, unit: Integers) -> float:
    """Return the inner product of two terms' covariance matrices."""
    pair = (unit * first.width + first.place) * second.width + second.place
    sums = np.bincount(pair, first.values * second.values)
    return float(sums @ sums)
