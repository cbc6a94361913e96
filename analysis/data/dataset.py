"""A study's data, ready for analysis."""

from functools import cached_property

import pandas as pd

from analysis.data.context import Context
from analysis.data.exclusions import Exclusions, exclude
from analysis.data.pooling import differing, pool
from analysis.data.scores import Scorer


class Dataset:
    """A study's participants in the versions that are pooled, with their scores and exclusions.

    `wide` is laid out like wide.csv, and `people` like participants.csv, with the same rows.
    """

    def __init__(self, context: Context, wide: pd.DataFrame, people: pd.DataFrame | None = None) -> None:
        self.context, self.plan = context, context.plan
        pooled = wide["version"].isin(list(context.designs)).to_numpy()
        self.pooled_versions = _counts(wide["version"][pooled])
        self.left_out_versions = _counts(wide["version"][~pooled])
        people = wide if people is None else people
        if not pooled.all():
            wide, people = wide[pooled], people[pooled]
        self.people = people
        self.newest_taken = max(self.pooled_versions or context.designs)
        self.designs, self.wide, self.recoded = pool(context.designs, wide, self.newest_taken)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.wide, self.designs, self.plan, self.people)

    @cached_property
    def exclusions(self) -> Exclusions:
        return exclude(self.scorer)

    @property
    def differing(self) -> list[str]:
        """The questions whose possible answers differ between the pooled versions that people took."""
        return differing([self.designs[number] for number in self.pooled_versions])

    @property
    def scores(self) -> pd.DataFrame:
        """Every participant's scores. Those whom the plan leaves out have `analyzed` false."""
        who = {name: self.scorer.texts(name) for name in ("participant", "group", "status")}
        people = pd.DataFrame({**who, "analyzed": self.exclusions.analyzed})
        values = pd.DataFrame({score.key: self.scorer.values(score.key) for score in self.plan.scores})
        return pd.concat([people, values], axis=1)


def _counts(versions: pd.Series) -> dict[int, int]:
    return {int(number): int(count) for number, count in versions.value_counts().sort_index().items()}
