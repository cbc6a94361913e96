"""What an exclusion rule looks at in each group. It needs no data."""

from collections.abc import Sequence

from analysis.spec.design import Level, Question
from analysis.spec.layout import EVERYTHING, Cell, Layout
from analysis.spec.plan import Rule

FEWEST_FOR_STRAIGHT_LINING = 3


def checks_of(rule: Rule, layout: Layout) -> list[tuple[Cell, Question]]:
    checks = layout.keyed(rule.questions, EVERYTHING, ("comprehension", "attention"))
    return [
        (cell, question)
        for cell, question in checks
        if (not rule.items or cell.item in rule.items) and cell.condition not in rule.waived_conditions
    ]


def ratings_of(rule: Rule, layout: Layout) -> list[Cell]:
    names = rule.questions or [q.key for _, q in layout.asked if _is_plain_scale(q)]
    cells = {cell.column: cell for name in dict.fromkeys(names) for cell in layout.answers(name)}
    return [cell for cell in cells.values() if not rule.items or cell.item in rule.items]


def _is_plain_scale(question: Question) -> bool:
    """Whether people pick one of its ordered options, and it is no check."""
    is_scale = question.is_one_option and question.level == Level.ORDINAL
    return is_scale and not question.role and question.source != "measure"


def differs_by_group(rule: Rule, layouts: Sequence[Layout]) -> bool:
    """Whether, within one version, a group is spared the rule or has fewer checks to fail than another."""
    burdens: dict[int, set[int]] = {}
    for layout in layouts:
        burden = len(checks_of(rule, layout)) if rule.kind == "failed_checks" else 1
        burdens.setdefault(layout.version, set()).add(0 if layout.group.key in rule.waived_groups else burden)
    return any(len(found) > 1 for found in burdens.values())
