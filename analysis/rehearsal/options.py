"""Assumptions and sizes as they are typed."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from analysis.errors import InputError
from analysis.rehearsal.assumptions import Assumption
from analysis.spec.comparing.choosing import Setup
from analysis.spec.comparing.variables import Source
from analysis.spec.comparison_kinds import Compared, kind_of
from analysis.spec.design import Design
from analysis.spec.layout import layouts
from analysis.spec.parts import Comparison
from analysis.spec.plan import Plan
from analysis.tables import parse_number


def read_sizes(text: str, design: Design) -> dict[str, int]:
    """Read “30”, “28, 29” in the groups' order, or “first=28, second=29”, which leaves out any others."""
    groups = [group.key for group in design.groups]
    entries = [re.fullmatch(r"\s*(?:(.+?)\s*=\s*)?([0-9]{1,9})\s*", part) for part in text.split(",")]
    if all(entries):
        names = [entry[1] for entry in entries if entry]
        sizes = [int(entry[2]) for entry in entries if entry]
        if not any(names) and len(sizes) == 1:
            return dict.fromkeys(groups, sizes[0])
        if not any(names) and len(sizes) == len(groups):
            return dict(zip(groups, sizes, strict=True))
        names_different_groups = len(set(names) & set(groups)) == len(names)
        if names_different_groups:
            return dict(zip(names, sizes, strict=True))
    raise InputError(
        f"“{text}” is not a size. Give one number for every group, a number for each group with commas "
        f"between them, or GROUP=N for some. The groups are: {', '.join(groups)}."
    )


def read_share(kind: str, text: str) -> Assumption:
    """Read a percentage typed as “10” or “GROUP=10”."""
    group, _, value = text.rpartition("=")
    return Assumption(kind, _number(value.strip().removesuffix("%"), kind), group=group.strip())


def read_effects(text: str, design: Design, plan: Plan) -> list[Assumption]:
    """Read “SCORE:WHERE=D”, “SCORE=D” for everyone, or “D” for the first comparison.

    WHERE is a group, a condition, or FACTOR=LEVEL, which stands for every condition at that level.
    """
    target, _, value = text.rpartition("=")
    d = _number(value, "effect")
    score, _, where = (part.strip() for part in target.partition(":"))
    if not score:
        return _on_first_comparison(d, design, plan)
    if any(group.key == where for group in design.groups):
        return [Assumption("effect", d, score, group=where)]
    if not where or any(page.condition == where for page in design.pages):
        return [Assumption("effect", d, score, condition=where)]
    levels = {
        f"{factor}={level}": keys for factor, each in plan.factors.items() for level, keys in each.items()
    }
    if where in levels:
        return [Assumption("effect", d, score, condition=key) for key in levels[where]]
    groups = ", ".join(group.key for group in design.groups)
    of_factors = f" The factors' levels are: {', '.join(levels)}." if levels else ""
    raise InputError(f"There is no group or condition “{where}”. The groups are: {groups}.{of_factors}")


def only_comparisons(plan: Plan, keys: Sequence[str]) -> Plan:
    known = {comparison.key: comparison for comparison in plan.comparisons}
    for key in keys:
        if key not in known:
            raise InputError(f"There is no comparison “{key}”. The plan has: {', '.join(known) or 'none'}.")
    return replace(plan, comparisons=[known[key] for key in dict.fromkeys(keys or known)])


def overridden(stored: Sequence[Assumption], typed: Sequence[Assumption]) -> list[Assumption]:
    """Return the typed assumptions, with the stored ones of every kind that was not typed."""
    kinds = {each.kind for each in typed}
    return [*(each for each in stored if each.kind not in kinds), *typed]


def _on_first_comparison(d: float, design: Design, plan: Plan) -> list[Assumption]:
    """Put the effect on a comparison's first side, preferring primary ones of groups or conditions."""

    def precedence(comparison: Comparison) -> tuple[bool, bool]:
        return comparison.role != "primary", kind_of(comparison).sides == Compared.SCORES

    for comparison in sorted(plan.comparisons, key=precedence):
        setup = Setup(comparison, layouts({1: design}, plan))
        if setup.is_factorial:
            return _on_first_level(d, setup)
        if setup.sides and not setup.kind.is_correlation:
            side = setup.sides[0]
            group = side.groups[0] if setup.kind.sides == Compared.GROUPS else ""
            condition = side.conditions[0] if len(side.conditions) == 1 else ""
            return [Assumption("effect", d, side.score, group, condition)]
    raise InputError("The analysis plan has no comparison of means for the effect to be on.")


def _on_first_level(d: float, setup: Setup) -> list[Assumption]:
    """Make it a main effect of the first factor that an expectation can name. Of stages, the last moves."""
    for place, factor in enumerate(setup.factors):
        score, first = setup.comparison.outcomes[-1], factor.levels[0].name
        if factor.source == Source.SCORE:
            return [Assumption("effect", d, score)]
        if factor.source == Source.GROUP:
            return [Assumption("effect", d, score, group=first)]
        if factor.source == Source.CONDITION:
            sides = [side for side in setup.sides if side.levels[place] == 0 and side.score == score]
            met = {
                cell.condition for side in sides for layout in setup.layouts for cell in side.cells(layout)
            }
            return [Assumption("effect", d, score, condition=key) for key in sorted(met)]
    if not d:
        return [Assumption("effect", d, name) for name in setup.comparison.outcomes]
    raise InputError(
        f"No factor of “{setup.comparison.key}” is made of groups, conditions or scores, so an effect cannot "
        "be put on one. Say where it is, as in SCORE:GROUP=D."
    )


def _number(text: str, kind: str) -> float:
    try:
        return parse_number(text)
    except ValueError as error:
        raise InputError(f"--{kind.replace('_', '-')}: {error}") from None
