"""Plans of the first release, whose default tests took no account of passages."""

from collections.abc import Container, Mapping

from msgspec.structs import replace

from analysis.spec.comparing.choosing import Setup
from analysis.spec.design import Design
from analysis.spec.layout import layouts
from analysis.spec.plan import Plan


def default_tests(plan: Plan, designs: Mapping[int, Design], added: Container[str] = ()) -> dict[str, str]:
    """Return, by key, the test that it gave each comparison that names none and that the designs can run."""
    found = layouts(designs, plan, added)
    setups = [Setup(comparison, found) for comparison in plan.comparisons if not comparison.test]
    return {each.comparison.key: each.test_over_people for each in setups if each.sides and not each.unasked}


def with_tests_named(plan: Plan, designs: Mapping[int, Design], added: Container[str] = ()) -> Plan:
    """Return the plan with each default test written out, so that it runs what was preregistered."""
    tests = default_tests(plan, designs, added)
    named = [replace(each, test=tests.get(each.key, each.test)) for each in plan.comparisons]
    return replace(plan, comparisons=named)
