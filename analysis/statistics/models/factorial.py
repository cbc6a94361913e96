"""Type III ANOVA of one value for each person and cell, with factors between and within participants.

A person's values are regressed together on the factors between people and the covariates. F is a term's sum
of squares over its expectation under the null, with Box's df. Each group keeps its own covariance, so this is
Welch's t for two groups, Brown and Forsythe's F with Mehrotra's df for several, and Greenhouse and Geisser's
for one. With one pooled covariance it is the classical table.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from analysis.statistics.models.design import Design, Factor, Term, design_of, group_means
from analysis.statistics.models.details import Details
from analysis.statistics.models.model import Model, Scale
from analysis.statistics.samples import TOO_FEW_PAIRS, Floats, Integers, noise

# A singular value below this share of the largest is zero but for rounding.
RANK_TOLERANCE = 1e-9


@dataclass(frozen=True)
class _AnovaFit:
    """The coefficients have a row for each group and covariate, and a column for each cell within people."""

    coefficients: Floats
    # Where each cell of the whole design is among the flattened coefficients.
    places: Integers
    # For each group: its share of the inverse of X'X, its residuals' covariance, and that covariance's df.
    shares: Floats
    covariances: Floats
    dfs: Floats
    least_sd: float

    def estimate(self, weights: Floats) -> tuple[float, float, float]:
        table = self._table(weights)
        parts = (table.T @ self.shares @ table * self.covariances).sum(axis=(1, 2))
        value, variance = float((table * self.coefficients).sum()), float(parts.sum())
        if variance <= self.least_sd**2 * np.trace(table.T @ self.shares.sum(axis=0) @ table):
            return value, 0, nan
        return value, sqrt(variance), variance**2 / float((parts**2 / self.dfs).sum())

    def joint(self, weights: Floats) -> tuple[float, float, float]:
        tables = np.array([self._table(row) for row in weights])
        between, within = _basis(np.hstack(list(tables)).T), _basis(np.vstack(list(tables)))
        root = np.linalg.cholesky(between @ self.shares.sum(axis=0) @ between.T)
        between = np.linalg.inv(root) @ between
        shares, covariances = between @ self.shares @ between.T, within @ self.covariances @ within.T
        share_sizes = np.einsum("gii->g", shares)
        expected = float(share_sizes @ np.einsum("gii->g", covariances))
        if expected <= self.least_sd**2:
            return nan, nan, nan
        squares = float(((between @ self.coefficients @ within.T) ** 2).sum())
        overlaps = np.einsum("gij,hij->gh", covariances, covariances)
        df = expected**2 / float((np.einsum("gij,hij->gh", shares, shares) * overlaps).sum())
        df2 = expected**2 / float((share_sizes**2 * overlaps.diagonal() / self.dfs).sum())
        return squares / expected, df, df2

    def _table(self, weights: Floats) -> Floats:
        """Arrange weights as the coefficients are. A covariate's slope is its mean over the cells."""
        table, cells = np.zeros(self.coefficients.shape), len(self.places)
        table.flat[self.places] = weights[:cells]
        within = len(table.T)
        table[cells // within :] = weights[cells:, None] / within
        return table


def fit_anova(
    y: ArrayLike,
    factors: Mapping[str, Factor],
    participant: ArrayLike,
    *,
    covariates: Mapping[str, ArrayLike] | None = None,
    equal_variances: bool = False,
    alpha: float = 0.05,
) -> Model:
    """A person's rows in one cell are averaged, and a person who lacks a cell is left out."""
    rows = design_of(y, factors, covariates or {}, participant)
    varying = rows.varying_within(rows.person)
    within = tuple(name for name in varying if name in factors)
    design = _cell_means(rows, within)
    details = Details(
        "anova", "linear", design.participants, len(design.y), design.levels, design.centres, within=within
    )
    title = "Factorial ANOVA" if equal_variances else "Factorial ANOVA (unequal variances)"
    model = Model(title, design, details, alpha)
    if changing := [name for name in varying if name not in factors]:
        return replace(model, reason=f"{changing[0]} has several values for one participant")
    if within and design.participants < 2:
        return replace(model, reason=TOO_FEW_PAIRS)
    if reason := design.obstacle():
        return replace(model, reason=reason)
    fit = _regress(design, within, equal_variances)
    if fit is None:
        return replace(model, reason="there are too few participants for these covariates")
    variance = float(np.einsum("gii->", fit.covariances)) / (len(fit.dfs) * design.cells(within))
    note = "Type III" + (", Greenhouse-Geisser df" if max(design.shape(within), default=0) > 2 else "")
    details = replace(details, residual_variance=variance, note=note)
    return replace(model, details=details, estimator=fit, scale=Scale(total_sd=sqrt(variance)))


def _cell_means(rows: Design, within: Term) -> Design:
    """Return a row for each cell of each person who has them all, in order of person and then of cell."""
    cells = rows.cells(within)
    _, first, slot = np.unique(
        rows.person * cells + rows.cell_of(within), return_index=True, return_inverse=True
    )
    person = rows.person[first]
    is_complete = np.bincount(person)[person] == cells
    return design_of(
        np.where(is_complete, group_means(rows.y, slot), nan),
        {name: Factor(codes[first], rows.levels[name]) for name, codes in rows.codes.items()},
        {name: values[first] + rows.centres[name] for name, values in rows.covariates.items()},
        person,
    )


def _regress(design: Design, within: Term, equal_variances: bool) -> _AnovaFit | None:
    between, cells = [name for name in design.levels if name not in within], design.cells(within)
    values, group = design.y.reshape(-1, cells), design.cell_of(between)[::cells]
    covariates = [column[::cells] for column in design.covariates.values()]
    fixed = np.column_stack([np.eye(design.cells(between))[group], *covariates])
    influence = np.linalg.solve(fixed.T @ fixed, fixed.T).T
    coefficients = influence.T @ values
    residuals, freedom = values - fixed @ coefficients, 1 - (influence * fixed).sum(axis=1)
    members = [group >= 0] if equal_variances else [group == each for each in range(design.cells(between))]
    dfs = np.array([freedom[rows].sum() for rows in members])
    if dfs.min() < RANK_TOLERANCE:
        return None
    places = np.zeros(design.cells(design.levels), dtype=np.intp)
    places[design.cell] = design.cell_of([*between, *within])
    return _AnovaFit(
        coefficients,
        places,
        np.array([influence[rows].T @ influence[rows] for rows in members]),
        np.array([residuals[rows].T @ residuals[rows] for rows in members]) / dfs[:, None, None],
        dfs,
        # A variance is found by subtraction, which leaves this much of the largest where there is none.
        max(float(noise(design.y)), 1e-7 * float(residuals.std())),
    )


def _basis(rows: Floats) -> Floats:
    """Return orthonormal rows that span the same space."""
    _, lengths, directions = np.linalg.svd(rows, full_matrices=False)
    return directions[lengths > RANK_TOLERANCE * lengths[0]]
