"""What was fitted and how: enough to describe a model, or to fit it again in R."""

from dataclasses import dataclass
from math import inf, nan
from typing import Literal

from analysis.statistics.models.design import Term

Family = Literal["linear", "logistic", "ordinal", "count"]
Method = Literal["reml", "laplace", "cluster-robust", "anova"]
Group = Literal["participant", "item"]


@dataclass(frozen=True)
class RandomTerm:
    """How a term varies by participant or item. The intercept's term is empty.

    In lme4 it is (0 + slope | group:split), or (1 | group:split) if `slope` is empty. The slope is the
    product of centred covariates and of two-level factors, coded 1 for the first level and -1 for the second.
    Factors with more levels split the group, so their one variance does not depend on the levels' order.
    """

    group: Group
    term: Term
    slope: Term
    split: Term
    variance: float = nan


@dataclass(frozen=True)
class Details:
    """The fixed part is every interaction of the factors in `levels`, plus the covariates less `centres`."""

    method: Method
    family: Family
    participants: int
    trials: int
    levels: dict[str, tuple[str, ...]]
    centres: dict[str, float]
    random: tuple[RandomTerm, ...] = ()
    residual_variance: float = nan
    # Counts have the variance mean + mean² / dispersion.
    dispersion: float = nan
    # Between neighbouring ratings, on the scale of the linear means. The one nearest the median is 0.
    thresholds: tuple[float, ...] = ()
    log_likelihood: float = nan
    # The df of every Laplace or cluster-robust t. For REML, a cap on Satterthwaite's, for each df tested.
    df: float = inf
    singular: bool = False
    # Why the cluster-robust test took the mixed model's place.
    fallback: str = ""
    # An ANOVA's factors that vary within participants.
    within: Term = ()
    note: str = ""
