"""How the working plan differs from the one that was frozen at publishing."""

from collections.abc import Sequence

import msgspec

from analysis.spec.checks import named
from analysis.spec.describing import describe
from analysis.spec.layout import Layout
from analysis.spec.plan import Comparison, Part, Plan, Score


def _substance(part: Part) -> Part:
    shown_only = {"label": "", "split_by": ""} if isinstance(part, Score) else {"label": ""}
    return msgspec.structs.replace(part, **shown_only)


def departures(frozen: Plan, working: Plan, layouts: Sequence[Layout]) -> list[str]:
    """How the working plan differs from the frozen one in anything that can change a result."""
    found = []
    for section in ("exclusion_rules", "scores", "comparisons"):
        before, after = ({part.key: part for part in getattr(plan, section)} for plan in (frozen, working))
        for key, part in (before | after).items():
            text = describe(part, layouts)
            if key not in before:
                found.append(f"{named(part)} was added. {text}")
            elif key not in after:
                found.append(f"{named(part)} was removed. {text}")
            elif _substance(before[key]) != _substance(part):
                old, new = (_with_role(each, layouts) for each in (before[key], part))
                found.append(f"{named(part)} was changed. Frozen: {old} Now: {new}")
    return found


def _with_role(part: Part, layouts: Sequence[Layout]) -> str:
    role = f" Its role is {part.role.replace('_', ' ')}." if isinstance(part, Comparison) else ""
    return describe(part, layouts) + role


def is_as_frozen(comparison: Comparison, frozen: Plan, working: Plan) -> bool:
    """Whether the frozen plan has this comparison, and the same scores behind it."""
    old, new = (list(map(_substance, plan.behind(comparison.inputs))) for plan in (frozen, working))
    return old == new and _substance(comparison) in map(_substance, frozen.comparisons)
