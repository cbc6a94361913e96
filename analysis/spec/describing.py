"""The parts of a plan in words, for admin, the preregistration and the report."""

import re
from collections.abc import Sequence

from analysis.spec.choosing import Setup
from analysis.spec.layout import EVERYTHING, Layout
from analysis.spec.plan import CORRECTIONS, FLAGS, TESTS, Comparison, Curve, Part, Rule, Score
from analysis.wording import listed


def plain(wording: str) -> str:
    """A question's text without the marks that make it bold, and with its placeholders in brackets."""
    unmarked = re.sub(r"\*\*(.+?)\*\*", r"\1", " ".join(wording.split()))
    return re.sub(r"\{(\w+)\}", lambda found: f"[{found[1].replace('_', ' ')}]", unmarked)


def within(preposition: str, noun: str, keys: Sequence[str]) -> str:
    return f" {preposition} {noun}{'s' * (len(keys) > 1)} {listed(keys)}" if keys else ""


def describe(part: Part, layouts: Sequence[Layout]) -> str:
    match part:
        case Score():
            where = within("in", "item", part.items) + within("under", "condition", part.conditions)
            return f"{_score(part)}{where}{_having(part)}.{_split(part)}"
        case Rule():
            waivers = [
                within("in", "condition", part.waived_conditions),
                within("for", "group", part.waived_groups),
            ]
            return f"Excludes {_rule(part)}." + "".join(f" Waived{waiver}." for waiver in waivers if waiver)
        case Comparison():
            return _comparison(part, Setup(part, layouts))
    assert isinstance(part, Curve)
    if part.against:
        return f"The mean of {part.before} at each answer to {part.against}.{_split(part)}"
    return f"The mean of {', then of '.join(part.inputs)}, at each item."


def _having(score: Score) -> str:
    limits = sorted(EVERYTHING.narrowed(having=score.having).having, key=lambda limit: limit[0])
    words = [f"{name} is {listed(sorted(values), 'or')}" for name, values in limits]
    return f", where {listed(words)}" if words else ""


def _split(part: Score | Curve) -> str:
    return f" Also split by {part.split_by}." if part.split_by else ""


def _score(score: Score) -> str:
    question, item = score.question, score.item
    rates = f"z(hit rate) and z(false-alarm rate) of {question}, with the log-linear correction"
    return {
        "answer": f"The value of {question}" + (f" at item {item}" if item else ""),
        "mean": f"The mean of the answered trials of {question}",
        "total": f"The total of {question}, if no trial is missing",
        "correct": f"Percent right (a blank is wrong) of {listed(score.questions) or 'keyed questions'}",
        "d_prime": f"The difference between {rates}",
        "criterion": f"Minus the mean of {rates}",
        "precision": f"The total of {question} over that of {score.found}",
        "recall": f"The total of {question} over that of {score.expected}",
        "f1": f"Twice the total of {question} over those of {score.found} and {score.expected} together",
        "scale": f"The mean of {listed(score.questions)}, with reverse-coded questions mirrored",
        "agreement": f"The percentage of pairs that the ranking {question} puts in the same order as "
        f"{listed(score.questions)} (highest first, a tie counting half)",
        "sum": "The value of " + " minus ".join([" plus ".join(score.add), *score.subtract]),
        "change": f"The value of {question} at item {item} minus that at the item seen before it",
        "drop": f"The value of {question} at the item seen before {item} minus that at {item}",
        "recovery": f"The value of {question} at the item seen after {item} minus that at {item}",
    }[score.kind]


def _rule(rule: Rule) -> str:
    where, questions = within("in", "item", rule.items), listed(rule.questions)
    how_often = f"more than {rule.tolerance}" if rule.tolerance else "any"
    kept = rule.keep_from_percent
    return {
        "unfinished": "those who did not finish"
        + ("" if kept is None else f", unless they answered at least {kept:g}% of the questions"),
        "straight_lining": f"those who gave one value throughout {questions or 'the scale questions'}{where}",
        "failed_checks": f"those who failed {how_often} of the checks"
        + (f" ({questions})" if questions else " of comprehension and attention")
        + where,
        "too_fast": f"those who took less than {rule.seconds or 0:g} seconds",
        "returned": "those who returned their submission at the recruiter",
        "flagged": f"those with {how_often} flags for "
        + listed([FLAGS.get(flag, flag) for flag in rule.flags or FLAGS], "or"),
        "manual": "those whom a researcher excluded with a recorded reason",
    }[rule.kind]


def _comparison(comparison: Comparison, setup: Setup) -> str:
    names = listed([side.name for side in setup.sides])
    groups = within("in", "group", comparison.groups)
    conditions = within("under", "condition", comparison.conditions)
    subject = {
        "groups": f"{comparison.score} between groups {names}{conditions}",
        "conditions": f"{comparison.score} between conditions {names}{groups}",
        "value": f"{comparison.score} against {comparison.value:g}{groups}{conditions}",
    }.get(comparison.kind, f"{names}{groups}{conditions}")
    corrected = f"with {CORRECTIONS[comparison.correction]}'s correction over “{comparison.family_name}”"
    details = [
        f"{TESTS[setup.test]}: {subject}" + (", pair by pair" if comparison.pairs_only else ""),
        comparison.baseline and f"The baseline is {comparison.baseline}",
        comparison.bound and f"The bounds are ±{comparison.bound:g}",
        f"Alpha is {comparison.alpha:g}, {'uncorrected' if comparison.correction == 'none' else corrected}",
    ]
    return " ".join(f"{detail}." for detail in details if detail)
