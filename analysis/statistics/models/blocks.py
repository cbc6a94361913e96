"""Linear algebra on crossed random effects, without ever forming their whole matrix.

With Z the random effects' columns and W the rows' weights, every fit needs the inverse and determinant of
Z'WZ + diag(1 / variance). Two participants share no row, and nor do two items, so the matrix consists of a
small block for each participant, each item, and each pair of them that met. The grouping with more effects,
`many`, is eliminated block by block. That leaves one dense matrix, for the effects of `few`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from analysis.statistics.models.structure import Grouping
from analysis.statistics.samples import Floats, Integers

MOST_DENSE_EFFECTS = 3000
MOST_PAIR_ENTRIES = 16_000_000
# Sparse products pay only in a large matrix where few of the possible pairs met.
SPARSE_BELOW_SHARE = 0.1
SPARSE_FROM_ENTRIES = 100_000
ENTRIES_AT_ONCE = 500_000


class Blocks(NamedTuple):
    """A symmetric matrix at the places where Z'WZ has entries. Each array is a stack of blocks."""

    many: Floats
    few: Floats
    pairs: Floats


def too_large(groupings: Sequence[Grouping]) -> bool:
    few, many = sorted(groupings, key=lambda grouping: grouping.effects)
    pairs = min(len(few.unit), few.units * many.units)
    return few.effects > MOST_DENSE_EFFECTS or pairs * few.width * many.width > MOST_PAIR_ENTRIES


class Effects:
    """The columns Z. Effects are in order of unit, with those of `many` first."""

    def __init__(self, groupings: Sequence[Grouping]) -> None:
        self.few, self.many = few, many = sorted(groupings, key=lambda grouping: grouping.effects)
        self.columns = many.columns + few.columns
        term_of_place = np.repeat(np.arange(len(self.columns)), [column.width for column in self.columns])
        self.term_of = np.concatenate(
            [
                np.tile(term_of_place[: many.width], many.units),
                np.tile(term_of_place[many.width :], few.units),
            ]
        )
        met, pair = np.unique(many.unit * few.units + few.unit, return_inverse=True)
        self.pair_many, self.pair_few = np.divmod(met, few.units)
        self.first_pair = np.searchsorted(self.pair_many, np.arange(many.units + 1))
        self.is_sparse = (
            len(met) < SPARSE_BELOW_SHARE * many.units * few.units
            and many.effects * few.effects > SPARSE_FROM_ENTRIES
        )
        self._many, self._few = _Sums(many, many.unit, many.units), _Sums(few, few.unit, few.units)
        self._pairs = _Sums(many, pair, len(met))
        self._many_values, self._few_values = _own_columns(many), _own_columns(few)

    def by_term(self, values: Floats) -> Floats:
        """Add up a value of each effect."""
        return np.bincount(self.term_of, values).astype(float)

    def spread(self, effects: Floats) -> Floats:
        """Return Z times the effects."""
        split = self.many.effects
        return self._many.to_rows @ effects[:split] + self._few.to_rows @ effects[split:]

    def gather(self, rows: Floats) -> Floats:
        """Return Z' times a vector or matrix."""
        return np.concatenate([self._many.from_rows @ rows, self._few.from_rows @ rows])

    def products(self, weights: Floats) -> Blocks:
        """Return Z'WZ."""
        many, few = self._many_values * weights[:, None], self._few_values * weights[:, None]
        return Blocks(self._many.blocks(many), self._few.blocks(few), self._pairs.blocks(few))

    def row_variances(self, covariance: Blocks) -> Floats:
        """Return the diagonal of Z C Z', given the effects' covariance C."""
        with_many = self._many.rows(covariance.many)
        with_few = self._few.rows(covariance.few) + 2 * self._pairs.rows(covariance.pairs)
        return np.einsum("ij,ij->i", with_many, self._many_values) + np.einsum(
            "ij,ij->i", with_few, self._few_values
        )

    def crossing(self, pairs: Floats) -> Floats:
        """Lay the pairs' blocks out as a matrix, dense or sparse, of `many`'s effects by `few`'s."""
        shape = self.many.effects, self.few.effects
        if self.is_sparse:
            return scipy.sparse.bsr_array((pairs, self.pair_few, self.first_pair), shape=shape).tocsr()
        matrix = np.zeros((self.many.units, self.many.width, self.few.units, self.few.width))
        matrix[self.pair_many, :, self.pair_few, :] = pairs
        return matrix.reshape(shape)


class _Sums:
    """A grouping's columns as a sparse matrix, with a set of effects for each owner of rows."""

    def __init__(self, grouping: Grouping, owner: Integers, owners: int) -> None:
        rows, terms = len(owner), len(grouping.columns)
        places, values = np.empty((rows, terms), dtype=np.int32), np.empty((rows, terms))
        first = owner * grouping.width
        for term, column in enumerate(grouping.columns):
            places[:, term], values[:, term] = first + column.place, column.values
            first = first + column.width
        starts = terms * np.arange(rows + 1, dtype=np.int32)
        self.shape = owners, grouping.width
        self.to_rows = scipy.sparse.csr_array(
            (values.ravel(), places.ravel(), starts), shape=(rows, owners * grouping.width)
        )
        self.from_rows = self.to_rows.T

    def blocks(self, rows: Floats) -> Floats:
        return (self.from_rows @ rows).reshape(*self.shape, rows.shape[1])

    def rows(self, blocks: Floats) -> Floats:
        return self.to_rows @ blocks.reshape(self.to_rows.shape[1], blocks.shape[2])


class Products:
    """Z'WZ, ready to be solved with any variances."""

    def __init__(self, effects: Effects, weights: Floats) -> None:
        self.effects = effects
        self.many, self.few, pairs = effects.products(weights)
        self.crossing = effects.crossing(pairs)

    def information(self) -> Floats:
        """Return, for each term, the weight of the rows behind a typical effect."""
        weight = _diagonal(self.many, self.few)
        return self.effects.by_term(weight) / self.effects.by_term((weight > 0).astype(float))


class System:
    """Z'WZ + diag(1 / variance), factored. Its inverse is the effects' covariance given the data."""

    def __init__(self, products: Products, variances: Floats) -> None:
        self.effects = effects = products.effects
        many, few = effects.many, effects.few
        self.variances = variances[effects.term_of]
        blocks = products.many + np.diag(1 / self.variances[: many.width])
        self._many_inverse, many_determinant = _invert_each(blocks)
        self._carried = self._times_many_inverse(products.crossing)
        remainder = -_dense(products.crossing.T @ self._carried)
        own = np.arange(few.units)
        own_blocks = products.few + np.diag(1 / self.variances[many.effects :][: few.width])
        remainder.reshape(few.units, few.width, few.units, few.width)[own, :, own, :] += own_blocks
        self._few_inverse, few_determinant = invert(remainder)
        # Of I + Z'WZ diag(variance), which stays finite as a variance goes to zero.
        self.log_determinant = many_determinant + few_determinant + float(np.log(self.variances).sum())

    def solve(self, right: Floats) -> Floats:
        """Return the inverse times a vector or matrix."""
        split = self.effects.many.effects
        few = self._few_inverse @ (right[split:] - self._carried.T @ right[:split])
        many = self._times_many_inverse(right[:split]) - self._carried @ few
        return np.concatenate([many, few])

    def covariance(self, with_pairs: bool) -> Blocks:
        """Return the inverse's blocks. Those between the groupings are dense, so they come in batches."""
        effects, many, few = self.effects, self.effects.many, self.effects.few
        many_blocks = self._many_inverse.copy()
        pairs = np.empty((len(effects.pair_many) if with_pairs else 0, many.width, few.width))
        step = max(1, ENTRIES_AT_ONCE // max(1, many.width * few.effects))
        for start in range(0, many.units, step):
            stop = min(start + step, many.units)
            carried = self._carried[start * many.width : stop * many.width]
            shape = stop - start, many.width, few.effects
            between = (carried @ self._few_inverse).reshape(shape)
            many_blocks[start:stop] += between @ _dense(carried).reshape(shape).transpose(0, 2, 1)
            if with_pairs:
                met = slice(effects.first_pair[start], effects.first_pair[stop])
                by_unit = between.reshape(stop - start, many.width, few.units, few.width)
                pairs[met] = -by_unit[effects.pair_many[met] - start, :, effects.pair_few[met], :]
        own = np.arange(few.units)
        few_blocks = self._few_inverse.reshape(few.units, few.width, few.units, few.width)[own, :, own, :]
        return Blocks(many_blocks, few_blocks, pairs)

    def determinant_slopes(self, covariance: Blocks) -> Floats:
        """Return the derivative of the log-determinant in each term's variance."""
        learned = 1 - _diagonal(covariance.many, covariance.few) / self.variances
        return self.effects.by_term(learned / self.variances)

    def _times_many_inverse(self, matrix: Floats) -> Floats:
        units, width, _ = self._many_inverse.shape
        if isinstance(matrix, np.ndarray):
            return (self._many_inverse @ matrix.reshape(units, width, -1)).reshape(matrix.shape)
        diagonal = scipy.sparse.bsr_array((self._many_inverse, np.arange(units), np.arange(units + 1)))
        return diagonal.tocsr() @ matrix


def invert(matrix: Floats) -> tuple[Floats, float]:
    """Return the inverse and the log-determinant of a positive definite matrix."""
    if not matrix.size:
        return matrix, 0.0
    lower, failed = scipy.linalg.lapack.dpotrf(matrix, lower=True)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    log_determinant = 2 * float(np.log(lower.diagonal()).sum())
    root, _ = scipy.linalg.lapack.dtrtri(lower, lower=True, overwrite_c=True)
    return root.T @ root, log_determinant


def _invert_each(blocks: Floats) -> tuple[Floats, float]:
    """Invert a stack of small positive definite blocks, and add up their log-determinants.

    This is Gauss-Jordan elimination on all blocks at once, since LAPACK would be called for each in turn.
    """
    inverse, log_determinant = blocks.transpose(1, 2, 0).copy(), 0.0
    for k in range(len(inverse)):
        pivot, column = inverse[k, k].copy(), inverse[:, k].copy()
        log_determinant += float(np.log(pivot).sum())
        inverse[:, k] = 0
        inverse[k, k] = 1
        row = inverse[k] / pivot
        inverse -= column[:, None] * row
        inverse[k] = row
    return np.ascontiguousarray(inverse.transpose(2, 0, 1)), log_determinant


def _own_columns(grouping: Grouping) -> Floats:
    """Return each row's values for the effects of its own unit."""
    rows = np.arange(len(grouping.unit))
    values, first = np.zeros((len(rows), grouping.width)), 0
    for column in grouping.columns:
        values[rows, first + column.place] = column.values
        first += column.width
    return values


def _diagonal(many: Floats, few: Floats) -> Floats:
    return np.concatenate([many.diagonal(0, 1, 2).ravel(), few.diagonal(0, 1, 2).ravel()])


def _dense(matrix: Floats) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
