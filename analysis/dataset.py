from collections import defaultdict
from functools import cached_property

import pandas as pd

from analysis.context import Context
from analysis.design import all_columns
from analysis.exclusions import Exclusions, exclude
from analysis.scores import Scorer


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
        self.wide, self.people = (wide, people) if pooled.all() else (wide[pooled], people[pooled])

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.wide, self.context.designs, self.plan, self.people)

    @cached_property
    def exclusions(self) -> Exclusions:
        return exclude(self.scorer)

    @property
    def recoded(self) -> list[str]:
        """The columns whose possible answers differ between the pooled versions that people took."""
        ranges = defaultdict(set)
        for number in self.pooled_versions:
            for name, (_, question, _) in all_columns([self.context.designs[number]]).items():
                codes = (option.code for option in question.options)
                ranges[name].add((question.kind, question.minimum, question.maximum, *codes))
        return [name for name, found in ranges.items() if len(found) > 1]

    @property
    def scores(self) -> pd.DataFrame:
        """Every participant's scores. Those whom the plan leaves out have `analyzed` false."""
        who = {name: self.scorer.texts(name) for name in ("participant", "group", "status")}
        people = pd.DataFrame({**who, "analyzed": self.exclusions.analyzed})
        values = pd.DataFrame({score.key: self.scorer.values(score.key) for score in self.plan.scores})
        return pd.concat([people, values], axis=1)


def _counts(versions: pd.Series) -> dict[int, int]:
    return {int(number): int(count) for number, count in versions.value_counts().sort_index().items()}
