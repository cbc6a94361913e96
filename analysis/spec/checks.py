"""What is wrong with a plan, given a design. It needs no data."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analysis.spec.choosing import COUNT_TESTS, INDEPENDENT_TESTS, Setup
from analysis.spec.design import Level, Question, option_column
from analysis.spec.layout import (
    DEEPEST_SCORE,
    EVERYTHING,
    MOST_LEVELS,
    Layout,
    attribute_values,
    group_keys,
    split_trait,
    usable_scores,
)
from analysis.spec.plan import DETECTION_KINDS, FLAGS, Comparison, Curve, Part, Plan, Rule, Score
from analysis.spec.rules import FEWEST_FOR_STRAIGHT_LINING, checks_of, differs_by_group, ratings_of

NOUNS = {Score: "Score", Rule: "Exclusion rule", Comparison: "Comparison", Curve: "Curve"}


class Remark(NamedTuple):
    # The plan's list, and the part of it, that the remark is about.
    section: str
    key: str
    message: str
    is_error: bool


def named(part: Part) -> str:
    return f"{NOUNS[type(part)]} “{part.key}”"


def check_plan(plan: Plan, layouts: Sequence[Layout]) -> Iterator[Remark]:
    for section in ("scores", "exclusion_rules", "comparisons", "curves"):
        for part in getattr(plan, section):
            fault = fault_of(part, plan, layouts)
            for text in [fault] if fault else _warnings(part, plan, layouts):
                yield Remark(section, part.key, f"{named(part)} {text}.", bool(fault))


def fault_of(part: Part, plan: Plan, layouts: Sequence[Layout]) -> str:
    """The first thing that keeps a part from working, as the rest of a sentence."""
    return next(_faults(part, plan, layouts), "")


def _faults(part: Part, plan: Plan, layouts: Sequence[Layout]) -> Iterator[str]:
    yield from _unknown_keys(part, layouts)
    if isinstance(part, Rule):
        yield from _rule_faults(part, layouts)
        return
    assert isinstance(part, Score | Comparison | Curve)
    if isinstance(part, Score | Curve):
        yield from _attribute_faults(part, layouts)
    owner = part.key if isinstance(part, Score) else ""
    if owner and owner not in usable_scores(plan):
        yield f"is made of itself, or of scores nested more than {DEEPEST_SCORE} deep"
    for name in part.inputs:
        if name != owner and plan.score(name):
            if not owner and (faulty := [s.key for s in plan.behind([name]) if fault_of(s, plan, layouts)]):
                yield f"uses the score “{faulty[-1]}”, which has a fault"
        elif isinstance(part, Score) and part.kind == "agreement" and name == part.question:
            if not any(layout.ranking(part) for layout in layouts):
                yield f"needs “{name}” to be a ranking, asked once, with an option for each of its scores"
        elif isinstance(part, Score) and part.kind == "correct":
            if not any(layout.scored(Score("", questions=[name]), EVERYTHING) for layout in layouts):
                yield f"names “{name}”, which is not a question with an answer key"
        else:
            yield from _not_a_number(name, layouts)
    if isinstance(part, Score):
        yield from _score_faults(part, layouts)
    elif isinstance(part, Comparison) and (obstacle := Setup(part, layouts).obstacle):
        yield f"cannot be run: {obstacle}"
    elif isinstance(part, Curve) and not any(c.item for each in layouts for c in each.cells(part.before)):
        yield f"plots “{part.before}”, which is not asked about items"
    elif isinstance(part, Curve) and part.against:
        cells = [cell for each in layouts for cell in each.answers(part.against)]
        if not cells or not all(cell.item and cell.question and cell.question.options for cell in cells):
            yield f"is plotted against “{part.against}”, which is not a scale or choice asked about items"


def _attribute_faults(part: Score | Curve, layouts: Sequence[Layout]) -> Iterator[str]:
    traits = list(map(split_trait, getattr(part, "having", [])))
    known = attribute_values(layouts) if traits or part.split_by else {}
    for name in filter(None, [part.split_by, *(name for name, _ in traits)]):
        if name not in known:
            yield f"names the attribute “{name}”, and the items have: {', '.join(known) or 'none'}"
    for name, value in traits:
        if name in known and value not in known[name]:
            yield f"needs items whose {name} is “{value}”, and there are none"
    if len(known.get(part.split_by, ())) > MOST_LEVELS:
        yield f"is split by “{part.split_by}”, which takes more than {MOST_LEVELS} values"


def _unknown_keys(part: Part, layouts: Sequence[Layout]) -> Iterator[str]:
    known = {
        "item": {item for layout in layouts for item in layout.items},
        "condition": {condition for layout in layouts for condition in layout.conditions},
        "group": set(group_keys(layouts)),
        "flag": set(FLAGS),
    }
    for noun, keys in known.items():
        lists = (getattr(part, field, []) for field in (f"{noun}s", f"waived_{noun}s"))
        for key in [getattr(part, noun, ""), *(key for found in lists for key in found)]:
            if key and key not in keys:
                yield f"names the {noun} “{key}”, which the study does not have outside practice"


def _not_a_number(name: str, layouts: Sequence[Layout]) -> Iterator[str]:
    cells = [cell for layout in layouts for cell in layout.answers(name)]
    if not cells:
        yield f"names “{name}”, which is neither a score nor a question outside practice"
    for cell in cells:
        if cell.question and cell.question.level == Level.TEXT:
            yield f"names “{name}”, whose answers are text and not numbers"
        elif cell.question and cell.question.per_option and cell.column == cell.question.name:
            example = _first_option(cell.question)
            yield f"names “{name}”, which has a column for each option: name one, such as {example}"


def _first_option(question: Question) -> str:
    return option_column(question.key, question.options[0].code) if question.options else question.key


def _score_faults(score: Score, layouts: Sequence[Layout]) -> Iterator[str]:
    having = [layout for layout in layouts if layout.cells(score.key)]
    if not having and score.kind in DETECTION_KINDS:
        yield f"needs “{score.question}” to have two options, each of them right for some of the items"
    if not having:
        yield "covers no question in the items and conditions that it names"
    sequences = [(each, each.trials(score.question, owner=score.key)) for each in having]
    if score.item and not any(trial.item for _, trials in sequences for trial in trials):
        yield f"names an item, but “{score.question}” is not asked about items"
    if (
        score.kind == "answer"
        and not score.item
        and any(len({t.item for t in ts}) > 1 for _, ts in sequences)
    ):
        yield f"needs an item, since “{score.question}” is asked about several"
    if score.kind in ("change", "drop", "recovery"):
        after = score.kind == "recovery"
        inner = (ts if each.shuffled else ts[:-1] if after else ts[1:] for each, ts in sequences)
        if not any(trial.item == score.item for trials in inner for trial in trials):
            yield f"needs an item {'after' if after else 'before'} “{score.item}”"


def _rule_faults(rule: Rule, layouts: Sequence[Layout]) -> Iterator[str]:
    for name in rule.questions:
        if rule.kind == "straight_lining":
            yield from _not_a_number(name, layouts)
        elif not any(layout.keyed([name], EVERYTHING, ()) for layout in layouts):
            yield f"names “{name}”, which is not a question with an answer key"
    if rule.kind == "failed_checks" and not any(checks_of(rule, layout) for layout in layouts):
        yield "covers no check"
    ratings = max((len(ratings_of(rule, layout)) for layout in layouts), default=0)
    if rule.kind == "straight_lining" and ratings < FEWEST_FOR_STRAIGHT_LINING:
        yield f"covers fewer than {FEWEST_FOR_STRAIGHT_LINING} answers"


def _warnings(part: Part, plan: Plan, layouts: Sequence[Layout]) -> Iterator[str]:
    if isinstance(part, Rule) and differs_by_group(part, layouts):
        yield (
            "differs by group, which can bias a comparison of groups. "
            "The report also gives the results with it waived for everyone"
        )
    if isinstance(part, Comparison):
        setup = Setup(part, layouts)
        pairing_ignored = setup.test in INDEPENDENT_TESTS and setup.structure != "independent"
        if pairing_ignored and part.role != "as_published":
            yield "treats repeated measures as independent. The report says so"
        if setup.test not in COUNT_TESTS and (key := _unordered_choice(setup, plan)):
            yield f"treats the codes of the single choice “{key}” as amounts"


def _unordered_choice(setup: Setup, plan: Plan) -> str:
    sides = [side for side in setup.sides if not plan.score(side.score) or setup.categorical]
    questions = (cell.question for side in sides for layout in setup.layouts for cell in side.cells(layout))
    return next((q.key for q in questions if q and q.level == Level.NOMINAL and len(q.options) > 2), "")
