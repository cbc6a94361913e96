"""A linear model with two crossed random intercepts, fitted by REML, with Satterthwaite's df.

The factor with more levels is eliminated in closed form, and its levels enter only through one
cross-product per number of trials. A step of the fit therefore costs the same for 100 participants as
for 100,000. As in lme4, theta holds each intercept's standard deviation over the residual one.
"""

from dataclasses import dataclass
from itertools import combinations
from math import log, sqrt

import numpy as np
from scipy import optimize, sparse
from scipy.linalg import lapack

from analysis.statistics.samples import Floats, Integers

# Beyond this the residual is nothing beside an intercept, and the criterion has no minimum.
LARGEST_THETA = 1e4


@dataclass(frozen=True)
class Fit:
    means: Floats
    covariance: Floats
    covariance_slopes: Floats
    parameter_covariance: Floats
    theta: Floats
    sigma: float

    @property
    def total_sd(self) -> float:
        return self.sigma * sqrt(1 + self.theta @ self.theta)

    def contrast(self, weights: Floats) -> tuple[float, float, float]:
        """The estimate, its standard error and its degrees of freedom."""
        variance = float(weights @ self.covariance @ weights)
        slopes = self.covariance_slopes @ weights @ weights
        df = 2 * variance**2 / float(slopes @ self.parameter_covariance @ slopes)
        return float(weights @ self.means), sqrt(variance), df


class Criterion:
    """The REML criterion. `many` and `few` code the factors with more and with fewer levels."""

    def __init__(self, y: Floats, level: Integers, many: Integers, few: Integers) -> None:
        self.few_levels = int(few.max()) + 1
        self.df = len(y) - (int(level.max()) + 1)
        columns = _columns(few, level, y)
        self.products = (columns.T @ columns).toarray()
        sums, trials = (_indicators(many).T @ columns).tocsr(), np.bincount(many)
        self.sizes, self.frequencies = np.unique(trials, return_counts=True)
        parts = (sums[np.flatnonzero(trials == size)] for size in self.sizes)
        self.sum_products = np.array([(part.T @ part).toarray().ravel() for part in parts])

    def factor(self, theta: Floats) -> tuple[float, Floats]:
        """The log-determinant, and the Cholesky block of the fixed effects and the outcome."""
        q, growth = self.few_levels, 1 + theta[0] ** 2 * self.sizes
        matrix = self.products - ((theta[0] ** 2 / growth) @ self.sum_products).reshape(self.products.shape)
        matrix[:q] *= theta[1]
        matrix[:, :q] *= theta[1]
        matrix.ravel()[: q * (len(matrix) + 1) : len(matrix) + 1] += 1
        lower, failed = lapack.dpotrf(matrix, lower=True)
        if failed:
            raise np.linalg.LinAlgError
        determinant = self.frequencies @ np.log(growth) + 2 * np.log(lower.diagonal()[:-1]).sum()
        return float(determinant), lower[q:, q:]

    def profiled(self, theta: Floats) -> float:
        """Return the deviance at the best sigma for these thetas, less a constant."""
        if np.abs(theta).max() > LARGEST_THETA:
            raise np.linalg.LinAlgError
        determinant, lower = self.factor(theta)
        return determinant + 2 * self.df * log(lower[-1, -1])

    def at(self, parameters: Floats) -> tuple[float, Floats]:
        """The deviance and the covariance of the means, given both thetas and sigma."""
        determinant, lower = self.factor(parameters[:2])
        sigma, fixed = parameters[2], lower[:-1, :-1]
        deviance = determinant + (lower[-1, -1] / sigma) ** 2 + 2 * self.df * log(sigma)
        return deviance, sigma**2 * np.linalg.inv(fixed @ fixed.T)


def fit(y: Floats, level: Integers, first: Integers, second: Integers) -> Fit | None:
    """The mean of each level, or None if no residual is left. Codes count from 0 without gaps."""
    many, few = (first, second) if first.max() >= second.max() else (second, first)
    criterion = Criterion(y - y.mean(), level, many, few)
    # The criterion is even in theta, so it needs no bounds, and a variance of zero is an ordinary minimum.
    options = {"xatol": 1e-6, "fatol": 1e-6, "initial_simplex": [[1, 1], [0.5, 1], [1, 0.4]], "maxfev": 1000}
    try:
        theta = np.abs(optimize.minimize(criterion.profiled, [1, 1], method="Nelder-Mead", options=options).x)
        _, lower = criterion.factor(theta)
        sigma = lower[-1, -1] / sqrt(criterion.df)
        means = np.linalg.solve(lower[:-1, :-1].T, lower[-1, :-1]) + y.mean()
        return Fit(means, *_uncertainty(criterion, np.append(theta, sigma)), theta, float(sigma))
    except np.linalg.LinAlgError:
        return None


def _uncertainty(criterion: Criterion, best: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the means' covariance, its slope along each parameter, and the parameters' covariance.

    The derivatives are central differences, with each parameter measured in steps of its own.
    """
    steps = np.diag(2e-3 * np.maximum(best, [0.02, 0.02, 0]))
    centre, covariance = criterion.at(best)
    sides = [(criterion.at(best + step), criterion.at(best - step)) for step in steps]
    slopes = np.array([(up[1] - down[1]) / 2 for up, down in sides])
    curvature = np.diag([up[0] + down[0] - 2 * centre for up, down in sides])
    for i, j in combinations(range(3), 2):
        both = sum(criterion.at(best + sign * (steps[i] + steps[j]))[0] - centre for sign in (1, -1))
        curvature[i, j] = curvature[j, i] = (both - curvature[i, i] - curvature[j, j]) / 2
    values, vectors = np.linalg.eigh(curvature)
    curved = values > 1e-12
    return covariance, slopes, 2 * (vectors[:, curved] / values[curved]) @ vectors[:, curved].T


def _columns(few: Integers, level: Integers, y: Floats) -> sparse.csr_array:
    """Return the indicators of `few`, then those of `level`, then y. Every row has three entries."""
    first_level = int(few.max()) + 1
    last = first_level + int(level.max()) + 1
    places = np.column_stack([few, first_level + level, np.full(len(y), last)]).astype(np.int32)
    values = np.column_stack([np.ones((len(y), 2)), y])
    return sparse.csr_array((values.ravel(), places.ravel(), 3 * np.arange(len(y) + 1, dtype=np.int32)))


def _indicators(codes: Integers) -> sparse.csr_array:
    starts = np.arange(len(codes) + 1, dtype=np.int32)
    return sparse.csr_array((np.ones(len(codes)), codes.astype(np.int32), starts))
