"""Least squares with errors clustered by participant and by item, for data that no mixed model fits."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from analysis.statistics.models.design import Design, count, numbered
from analysis.statistics.samples import Floats, Integers, noise

# A covariance matrix whose smallest variance is below this share of its largest cannot be inverted.
SINGULAR = 1e-10


@dataclass(frozen=True)
class ClusteredFit:
    """The two-way covariance is a difference and can be too small, so a larger one-way one overrules it."""

    coefficients: Floats
    covariances: Floats
    df: float
    residual_variance: float
    least_se: float

    def estimate(self, weights: Floats) -> tuple[float, float, float]:
        se = sqrt(max(0, (self.covariances @ weights @ weights).max()))
        return float(weights @ self.coefficients), se if se > self.least_se else 0, self.df

    def joint(self, weights: Floats) -> tuple[float, float, float]:
        """Hotelling's F, which allows for the whole covariance having been estimated from few clusters."""
        sums, df = weights @ self.coefficients, len(weights)
        walds = []
        for covariance in weights @ self.covariances @ weights.T:
            variances = np.linalg.eigvalsh(covariance)
            if variances[0] > max(SINGULAR * variances[-1], self.least_se**2):
                walds.append(float(sums @ np.linalg.solve(covariance, sums)))
        df2 = self.df - df + 1
        if not walds or df2 < 1:
            return nan, df, nan
        return min(walds) * df2 / (df * self.df), df, df2


def fit_clustered(design: Design, item: Integers, df: float) -> ClusteredFit:
    fixed = design.columns
    inverse = np.linalg.inv(fixed.T @ fixed)
    coefficients = inverse @ (design.y @ fixed)
    residuals = design.y - fixed @ coefficients
    residual_df = max(1, len(fixed) - len(inverse))

    def clustered_by(cluster: Integers) -> Floats:
        sums = np.array([np.bincount(cluster, column * residuals) for column in fixed.T])
        influence, clusters = inverse @ sums, count(cluster)
        return influence @ influence.T * clusters / (clusters - 1) * (len(fixed) - 1) / residual_df

    by_person, by_item = clustered_by(design.person), clustered_by(item)
    by_both = clustered_by(numbered(design.person * count(item) + item))
    return ClusteredFit(
        coefficients,
        np.array([by_person + by_item - by_both, by_person, by_item]),
        df,
        float(residuals @ residuals) / residual_df,
        float(noise(design.y)),
    )
