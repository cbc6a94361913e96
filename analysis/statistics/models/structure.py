"""The random terms that the data can tell apart, and their columns.

A factor has an uncorrelated slope for each pair of its levels. With two levels that is the sum contrast. With
more, the model does not depend on their order, and one condition may vary more than the others.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import comb, prod

import numpy as np

from analysis.statistics.models.design import Design, Term, count
from analysis.statistics.models.details import Group, Pair, RandomTerm
from analysis.statistics.samples import Floats, Integers

# A pattern of covariance adds nothing if less than this share of it is new.
REDUNDANT = 1e-9
# A term with more pairs than this has one variance, shared by its cells.
MOST_PAIRS = 10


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
    candidates = [_columns(design, group, term) for term in [(), *terms]]
    return Grouping(
        unit,
        _identifiable(candidates, unit),
        kinds=design.cells(design.levels.keys() - varying),
        constant_covariates=len(design.covariates.keys() - varying),
    )


def _columns(design: Design, group: Group, term: Term) -> list[Column]:
    if term and term[0] in design.covariates:
        return [_column(design, RandomTerm(group, term, covariate=term[0]))]
    sizes = dict(zip(term, design.shape(term), strict=True))
    too_many = prod(comb(size, 2) for size in sizes.values()) > MOST_PAIRS
    split = tuple(name for name in term if too_many and sizes[name] > 2)
    choices = [
        [Pair(name, *levels) for levels in combinations(range(size), 2)]
        for name, size in sizes.items()
        if name not in split
    ]
    return [_column(design, RandomTerm(group, term, pairs, split=split)) for pairs in product(*choices)]


def _column(design: Design, term: RandomTerm) -> Column:
    values = design.covariates[term.covariate] if term.covariate else np.ones(len(design.y))
    for factor, first, second in term.pairs:
        codes = design.codes[factor]
        values = values * (codes == first) - values * (codes == second)
    return Column(term, design.cells(term.split), design.cell_of(term.split), values)


def _identifiable(candidates: list[list[Column]], unit: Integers) -> list[Column]:
    """Keep each term whose pattern of covariance is no mixture of the residual's and the earlier terms'.

    A slope fails this where a person has one trial in each condition, for it then looks like the residual.
    """
    kept: list[list[Column]] = []
    overlaps = np.array([[float(len(unit))]])
    for columns in candidates:
        with_residual = sum(column.mean_square for column in columns) * len(unit)
        shared = np.array([with_residual, *(_overlap(columns, earlier, unit) for earlier in kept)])
        own = _overlap(columns, columns, unit)
        if own - shared @ np.linalg.solve(overlaps, shared) > REDUNDANT * own:
            kept.append(columns)
            overlaps = np.vstack([np.column_stack([overlaps, shared]), np.append(shared, own)])
    return [column for columns in kept for column in columns]


def _overlap(one: list[Column], other: list[Column], unit: Integers) -> float:
    """Return the inner product of two terms' covariance matrices, with every variance at 1."""
    total = 0.0
    for first, second in product(one, other):
        both = (unit * first.width + first.place) * second.width + second.place
        sums = np.bincount(both, first.values * second.values)
        total += float(sums @ sums)
    return total
