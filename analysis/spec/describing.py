"""The parts of a plan in words, for admin, the preregistration and the report."""

import re
from collections.abc import Sequence

from analysis.spec.askings import EVERYTHING
from analysis.spec.choosing import Setup
from analysis.spec.comparison_kinds import Compared, kind_of
from analysis.spec.layout import Layout
from analysis.spec.parts import Comparison, Curve, Part, Rule, Score
from analysis.spec.plan import CORRECTIONS
from analysis.spec.rule_kinds import RULE_KINDS
from analysis.spec.score_kinds import SCORE_KINDS
from analysis.wording import listed


def plain(wording: str) -> str:
    """Return a question's text without the marks that make it bold, and with its placeholders in brackets."""
    unmarked = re.sub(r"\*\*(.+?)\*\*", r"\1", " ".join(wording.split()))
    return re.sub(r"\{(\w+)\}", lambda found: f"[{found[1].replace('_', ' ')}]", unmarked)


def within(preposition: str, noun: str, keys: Sequence[str]) -> str:
    """Return a limit to append to a phrase, such as “ in items a and b”, or nothing without keys."""
    if not keys:
        return ""
    plural = "s" if len(keys) > 1 else ""
    return f" {preposition} {noun}{plural} {listed(keys)}"


def describe(part: Part, layouts: Sequence[Layout]) -> str:
    match part:
        case Score():
            return _score(part)
        case Rule():
            return _rule(part)
        case Comparison():
            return _comparison(part, Setup(part, layouts))
    assert isinstance(part, Curve)
    if part.against:
        return f"The mean of {part.before} at each answer to {part.against}.{_split(part)}"
    return f"The mean of {', then of '.join(part.inputs)}, at each item."


def _score(score: Score) -> str:
    where = within("in", "item", score.items) + within("under", "condition", score.conditions)
    return f"{SCORE_KINDS[score.kind].describe(score)}{where}{_having(score)}.{_split(score)}"


def _having(score: Score) -> str:
    limits = sorted(EVERYTHING.narrowed(having=score.having).having, key=lambda limit: limit[0])
    words = [f"{name} is {listed(sorted(values), 'or')}" for name, values in limits]
    return f", where {listed(words)}" if words else ""


def _split(part: Score | Curve) -> str:
    return f" Also split by {part.split_by}." if part.split_by else ""


def _rule(rule: Rule) -> str:
    text = f"Excludes {RULE_KINDS[rule.kind].describe(rule)}{within('in', 'item', rule.items)}."
    if rule.waived_conditions:
        text += f" Waived{within('in', 'condition', rule.waived_conditions)}."
    if rule.waived_groups:
        text += f" Waived{within('for', 'group', rule.waived_groups)}."
    return text


def _comparison(comparison: Comparison, setup: Setup) -> str:
    by_pairs = ", pair by pair" if comparison.pairs_only else ""
    sentences = [f"{setup.test.title}: {_what_is_compared(comparison, setup)}{by_pairs}."]
    if comparison.baseline:
        sentences.append(f"The baseline is {comparison.baseline}.")
    if comparison.bound:
        sentences.append(f"The bounds are ±{comparison.bound:g}.")
    if comparison.correction == "none":
        corrected = "uncorrected"
    else:
        corrected = f"with {CORRECTIONS[comparison.correction]}'s correction over “{comparison.family_name}”"
    sentences.append(f"Alpha is {comparison.alpha:g}, {corrected}.")
    return " ".join(sentences)


def _what_is_compared(comparison: Comparison, setup: Setup) -> str:
    names = listed([side.name for side in setup.sides])
    subject = setup.kind.wording.planned.format(score=comparison.score, sides=names, value=comparison.value)
    return subject + "".join(limits_of(comparison))


def limits_of(comparison: Comparison) -> list[str]:
    """Return a phrase for the groups and one for the conditions that it is limited to, but not its sides."""
    sides = kind_of(comparison).sides
    limits = []
    if comparison.groups and sides != Compared.GROUPS:
        limits.append(within("in", "group", comparison.groups))
    if comparison.conditions and sides != Compared.CONDITIONS:
        limits.append(within("under", "condition", comparison.conditions))
    return limits
