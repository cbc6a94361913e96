"""The parts of a plan in words, for admin, the preregistration and the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from analysis.spec.askings import EVERYTHING
from analysis.spec.comparing.choosing import Setup
from analysis.spec.comparison_kinds import Compared, kind_of
from analysis.spec.filters import split_filter
from analysis.spec.layout import Layout
from analysis.spec.parts import Comparison, Curve, Part, Rule, Score
from analysis.spec.plan import CORRECTIONS
from analysis.spec.rule_kinds import RULE_KINDS
from analysis.spec.score_kinds import SCORE_KINDS
from analysis.wording import listed

SIGNS = {"=": "", ">=": "at least ", "<=": "at most "}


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
    if comparison.covariates:
        sentences.append(f"It adjusts for {listed(comparison.covariates)}.")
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
    if setup.is_factorial:
        names = " × ".join(factor.name for factor in setup.factors) or "its covariates"
    score = listed(comparison.outcomes)
    subject = setup.kind.wording.planned.format(score=score, sides=names, value=comparison.value)
    return subject + "".join(limits_of(comparison))


def limits_of(comparison: Comparison) -> list[str]:
    """Return a phrase each for the groups, conditions and filters that limit it, but not for its sides."""
    sides = kind_of(comparison).sides
    limits = []
    if comparison.groups and sides != Compared.GROUPS:
        limits.append(within("in", "group", comparison.groups))
    if comparison.conditions and sides != Compared.CONDITIONS:
        limits.append(within("under", "condition", comparison.conditions))
    if comparison.only:
        limits.append(f" where {listed(list(_filters(comparison.only)))}")
    return limits


def _filters(entries: Sequence[str]) -> Iterator[str]:
    values = defaultdict(list)
    for name, sign, value in filter(None, map(split_filter, entries)):
        values[name, sign].append(value)
    for (name, sign), each in values.items():
        yield f"{name} is {SIGNS[sign]}{listed(each, 'or')}"
