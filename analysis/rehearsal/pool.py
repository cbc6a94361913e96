"""Many simulated people, scored and excluded once by the plan. Each rehearsal draws its participants here."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from analysis.data.exclusions import exclude
from analysis.data.scores import Scorer
from analysis.data.strata import Rows
from analysis.rehearsal.calibration import calibrate
from analysis.rehearsal.generator import Generator
from analysis.rehearsal.people import Chance, People
from analysis.results.comparisons import prepare
from analysis.spec.design import Design

MOST_ANSWERS = 3_000_000
PEOPLE_PER_GROUP = (2_000, 10_000)
ROWS_AT_ONCE = 100_000


def pool_chance(design: Design, seed: int) -> Chance:
    """Every group gets the same draws, so groups differ by the stated effects and by nothing else."""
    columns = sum(len(question.columns) for group in design.groups for _, question in design.questions(group))
    count = int(np.clip(MOST_ANSWERS // max(1, columns), *PEOPLE_PER_GROUP))
    return Chance(count - count % 2, [seed], mirrored=True)


class Pool:
    def __init__(self, generator: Generator, seed: int) -> None:
        design, chance = generator.design, pool_chance(generator.design, seed)
        shifts = calibrate(generator, chance)
        frames = [
            generator.sample(
                group, People(chance, generator.assumptions, group.key), shifts.get(group.key, {})
            ).frame()
            for group in design.groups
        ]
        scorer = Scorer(pd.concat(frames, ignore_index=True), {1: design}, generator.plan)
        self.groups, self.count, self.seed = [group.key for group in design.groups], chance.count, seed
        self.analyzed = exclude(scorer).analyzed
        self.comparisons = [prepare(scorer, comparison) for comparison in generator.plan.comparisons]

    @property
    def kept(self) -> dict[str, float]:
        """By group, the share of those recruited who are analyzed."""
        return dict(
            zip(self.groups, self.analyzed.reshape(-1, self.count).mean(axis=1).tolist(), strict=True)
        )

    def studies(self, sizes: Mapping[str, int], batch: int) -> Iterator[Rows]:
        """Endless studies that recruit `sizes`, each as the rows of those analyzed."""
        counts = [sizes.get(group, 0) for group in self.groups]
        random = np.random.default_rng([self.seed, *counts])
        batch = max(50, min(batch, ROWS_AT_ONCE // sum(counts)))
        while True:
            drawn = [
                self._draw(random, batch * n).reshape(batch, n) + i * self.count for i, n in enumerate(counts)
            ]
            for rows in np.hstack(drawn):
                yield rows[self.analyzed[rows]]

    def _draw(self, random: np.random.Generator, count: int) -> Rows:
        """Everyone is drawn equally often, which leaves less chance in the average than free draws would."""
        rounds, rest = divmod(count, self.count)
        everyone = np.tile(np.arange(self.count), rounds)
        return random.permutation(np.concatenate([everyone, random.choice(self.count, rest, replace=False)]))
