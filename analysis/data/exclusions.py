"""Who is analyzed, and why each of the others is not. No row depends on another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from analysis.data.scores import Scorer
from analysis.data.strata import Floats, Mask, Stratum
from analysis.spec.design import Level
from analysis.spec.plan import FLAGS, Rule
from analysis.spec.rules import FEWEST_FOR_STRAIGHT_LINING, checks_of, ratings_of

# No plan can bring these people back.
ENDINGS = [
    Rule("screened_out", "Screened out", "ending"),
    Rule("failed_checks", "Stopped by attention checks", "ending"),
    Rule("withdrawn", "Withdrew", "ending"),
]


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
        return np.array([*(rule.title for rule in self.rules), ""], dtype=object)[self.first]

    def without(self, rules: list[Rule]) -> Mask:
        """Who would be analyzed if the plan lacked these rules."""
        return ~np.logical_or.reduce(self.hits[[rule not in rules for rule in self.rules]])


def exclude(scorer: Scorer) -> Exclusions:
    # Progress comes first, so that nobody is said to have failed a page that they never reached.
    rules = [*ENDINGS, *sorted(scorer.plan.rules, key=lambda rule: rule.kind != "unfinished")]
    hits = [_hits(rule, scorer) & ~scorer.in_groups(rule.waived_groups) for rule in rules]
    return Exclusions(rules, np.array(hits, dtype=bool))


def _hits(rule: Rule, scorer: Scorer) -> Mask:
    match rule.kind:
        case "ending":
            return scorer.status == rule.key
        case "unfinished":
            left = ~scorer.finished & ~np.isin(scorer.status, [ending.key for ending in ENDINGS])
            if rule.keep_from_percent is None:
                return left
            return left & ~(scorer.gather(_percent_answered) >= rule.keep_from_percent)
        case "straight_lining":
            return scorer.where(lambda stratum: _one_answer(rule, stratum))
        case "failed_checks":
            return scorer.gather(lambda stratum: _failures(rule, stratum)) > rule.tolerance
        case "too_fast":
            return scorer.record("seconds") < (rule.seconds or 0)
        case "returned":
            returned = {
                text for text in set(scorer.texts("recruiter_status")) if text.casefold() == "returned"
            }
            return np.isin(scorer.texts("recruiter_status"), list(returned))
        case "flagged":
            return np.nansum([scorer.record(flag) for flag in rule.flags or FLAGS], axis=0) > rule.tolerance
        case _:
            return scorer.texts("exclusion_reason") != ""


def _percent_answered(stratum: Stratum) -> Floats:
    questions = [
        question
        for _, question in stratum.layout.asked
        if question.level != Level.TEXT and question.source in ("", "task")
    ]
    answered = stratum.stack([~np.isnan(stratum.column(q.columns[0].name)) for q in questions]).sum(axis=0)
    shown = stratum.stack([stratum.shown(question) for question in questions]).sum(axis=0)
    return 100 * answered / np.maximum(shown, 1)


def _one_answer(rule: Rule, stratum: Stratum) -> Mask:
    answers = stratum.stack([stratum.column(cell.column) for cell in ratings_of(rule, stratum.layout)])
    enough = np.count_nonzero(~np.isnan(answers), axis=0) >= FEWEST_FOR_STRAIGHT_LINING
    highest, lowest = np.fmax.reduce(answers, initial=-np.inf), np.fmin.reduce(answers, initial=np.inf)
    return enough & (highest == lowest)


def _failures(rule: Rule, stratum: Stratum) -> Floats:
    checks = checks_of(rule, stratum.layout)
    return stratum.stack([stratum.strict_marks(question) == 0 for _, question in checks]).sum(axis=0)
