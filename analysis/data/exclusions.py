"""Who is analyzed, and why each of the others is not. No row depends on another."""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name

import numpy as np
from numpy.typing import NDArray

from analysis.data.scores import Scorer
from analysis.spec.parts import Rule
from analysis.spec.rule_kinds import RULE_KINDS
from analysis.statistics.samples import Mask

# No plan can bring these people back. Each key is a participant's status.
ENDINGS = [
    Rule("screened_out", "Screened out", "ending"),
    Rule("failed_checks", "Stopped by attention checks", "ending"),
    Rule("withdrawn", "Withdrew", "ending"),
]


def judges_finishers(rule: Rule) -> bool:
    """Whether a rule can exclude someone who finished, as opposed to saying why someone did not."""
    return rule not in ENDINGS and RULE_KINDS[rule.kind].judges_finishers


@dataclass(frozen=True)
class Exclusions:
    rules: list[Rule]
    # A row for each rule, and a column for each participant.
    hits: Mask

    @cached_property
    def analyzed(self) -> Mask:
        return self.without([])

    @cached_property
    def first(self) -> NDArray[np.intp]:
        """The index of the first rule that excludes each participant, or -1."""
        return np.where(self.analyzed, -1, self.hits.argmax(axis=0))

    @property
    def reason(self) -> NDArray[np.object_]:
        """The title of the first rule that excludes each participant, or nothing."""
        return np.array([*(rule.title for rule in self.rules), ""], dtype=object)[self.first]

    def without(self, rules: list[Rule]) -> Mask:
        """Return who would be analyzed if the plan lacked these rules."""
        return ~np.logical_or.reduce(self.hits[[rule not in rules for rule in self.rules]])


def exclude(scorer: Scorer) -> Exclusions:
    # Progress comes first, so that nobody is said to have failed a page that they never reached.
    rules = sorted(scorer.plan.rules, key=judges_finishers)
    hits = [scorer.status == ending.key for ending in ENDINGS]
    for rule in rules:
        meets = resolve_name(RULE_KINDS[rule.kind].hits)
        hits.append(meets(rule, scorer) & ~scorer.in_groups(rule.waived_groups))
    return Exclusions([*ENDINGS, *rules], np.array(hits, dtype=bool))
