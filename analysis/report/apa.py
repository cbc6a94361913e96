"""Numbers and sentences in APA style."""

from math import floor, isfinite, isnan, log10

from analysis.results.findings import Finding
from analysis.spec.choosing import COUNT_TESTS
from analysis.spec.describing import within
from analysis.spec.plan import CORRECTIONS, Plan
from analysis.statistics import Estimate, Result, Summary
from analysis.wording import listed

ABSENT = "–"
# APA style drops the leading zero of a quantity that cannot exceed 1.
AT_MOST_ONE = ("r", "ρ", "η²", "ηp²", "ε²", "V", "W")
RANK_SYMBOLS = ("U", "V", "H", "z")


def number(value: float, places: int = 2) -> str:
    if not isfinite(value):
        return ABSENT if isnan(value) else "∞" if value > 0 else "-∞"
    # Readers round a half away from zero, and Python rounds it to even.
    return f"{round(value * (1 + 1e-12), places) + 0.0:.{places}f}"


def percent(share: float) -> str:
    return ABSENT if isnan(share) else f"{number(100 * share, 1)}%"


def amount(value: float) -> str:
    """Two places, or more where a score's unit is so large that two would show nothing."""
    small = 1e-9 < abs(value) < 0.005
    return number(value, 1 - floor(log10(abs(value))) if small else 2)


def interval(low: float, high: float) -> str:
    return ABSENT if isnan(low) else f"[{amount(low)}, {amount(high)}]"


def fraction(value: float, places: int = 2) -> str:
    text = number(value, places)
    return text.replace("0.", ".", 1) if text.lstrip("-").startswith("0.") else text


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else "> .999" if p > 0.999 else fraction(p, 3)


def p_statement(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def statistic(result: Result) -> str:
    if not result.symbol or isnan(result.statistic):
        return ""
    dfs = [number(df, 2 if df % 1 else 0) for df in (result.df, result.df2) if not isnan(df)]
    value = number(result.statistic)
    value = value.removesuffix(".00") if result.symbol in ("U", "V") else value
    return f"{result.symbol}({', '.join(dfs)}) = {value}" if dfs else f"{result.symbol} = {value}"


def _value_and_interval(estimate: Estimate) -> tuple[str, str]:
    show = fraction if estimate.symbol in AT_MOST_ONE else number if estimate.symbol else amount
    return show(estimate.value), "" if isnan(
        estimate.low
    ) else f"[{show(estimate.low)}, {show(estimate.high)}]"


def estimate_cell(estimate: Estimate | None) -> str:
    if estimate is None:
        return ABSENT
    value, interval = _value_and_interval(estimate)
    level = "" if abs(estimate.level - 0.95) < 1e-9 or not interval else f"{100 * estimate.level:g}% CI "
    return f"{estimate.symbol and estimate.symbol + ' = '}{value}\n{level}{interval}".strip()


def _estimate_statement(estimate: Estimate) -> str:
    value, interval = _value_and_interval(estimate)
    name = estimate.symbol or estimate.name[0].lower() + estimate.name[1:]
    return f"{name} = {value}" + (interval and f", {100 * estimate.level:g}% CI {interval}")


def mean_and_sd(summary: Summary) -> str:
    return f"{amount(summary.mean)} ({amount(summary.sd)})" if summary.n else ABSENT


def is_significant(finding: Finding) -> bool:
    return finding.p_adjusted < finding.comparison.alpha


def side_titles(finding: Finding, plan: Plan) -> list[str]:
    by_name = finding.comparison.kind in ("groups", "conditions")
    return finding.names if by_name else [plan.title_of(name) for name in finding.names]


def _centre(summary: Summary, ranked: bool) -> str:
    mean = f"M = {amount(summary.mean)}, SD = {amount(summary.sd)}"
    return f"{f'Mdn = {amount(summary.median)}' if ranked else mean}, n = {summary.n:,}"


def _claim(finding: Finding, plan: Plan) -> str:
    comparison, result = finding.comparison, finding.result
    ranked = result.symbol in RANK_SYMBOLS or finding.prepared.setup.test == "friedman"
    sides = side_titles(finding, plan)
    if finding.prepared.setup.test not in COUNT_TESTS:
        # A rank test against a fixed value has that value as a second sample.
        sides = [f"{side} ({_centre(s, ranked)})" for side, s in zip(sides, result.groups, strict=False)]
    significant, together, kind = is_significant(finding), listed(sides), comparison.kind
    score, noun = plan.title_of(comparison.score), kind.removesuffix("s")
    if kind == "correlation":
        return f"{together} were {'' if significant else 'not '}significantly correlated"
    if finding.prepared.setup.test == "equivalence":
        shown = f"{'' if significant else 'not '}shown to be equivalent"
        return f"{together} were {shown}" if kind == "scores" else f"{score} was {shown} in {kind} {together}"
    fixed = f"{comparison.value:g}"
    if significant and (direction := _direction(finding)):
        return {
            "value": f"{together} was significantly {direction} than {fixed}",
            "scores": f"{sides[0]} was significantly {direction} than {sides[-1]}",
        }.get(kind, f"{score} was significantly {direction} in {noun} {sides[0]} than in {noun} {sides[-1]}")
    differed = "differed significantly" if significant else "did not differ significantly"
    return {"value": f"{together} {differed} from {fixed}", "scores": f"{together} {differed}"}.get(
        kind, f"{score} {differed} between {kind} {together}"
    )


def _direction(finding: Finding) -> str:
    difference = finding.result.difference
    if difference is None or not abs(difference.value) > 0 or finding.prepared.setup.test in COUNT_TESTS:
        return ""
    return "higher" if difference.value > 0 else "lower"


def sentence(finding: Finding, plan: Plan) -> str:
    comparison, result = finding.comparison, finding.result
    if not result.estimable:
        return f"{comparison.title}: not estimable, because {result.reason}."
    adjusted = f"{CORRECTIONS[comparison.correction]}-adjusted {p_statement(finding.p_adjusted)}"
    figures = [
        statistic(result),
        p_statement(result.p),
        adjusted if finding.family_size > 1 else "",
        *(_estimate_statement(estimate) for estimate in (result.difference, result.effect) if estimate),
    ]
    limits = [
        within("in", "group", () if comparison.kind == "groups" else comparison.groups),
        within("under", "condition", () if comparison.kind == "conditions" else comparison.conditions),
        comparison.baseline and f" adjusting for “{plan.title_of(comparison.baseline)}”",
    ]
    opening = ",".join(filter(None, limits)).strip()
    opening = opening and f"{opening[0].upper()}{opening[1:]}: "
    test = result.test + " treating repeated measures as independent" * finding.prepared.ignores_pairing(
        finding.sides
    )
    return f"{opening}{_claim(finding, plan)}; {test}, {', '.join(filter(None, figures))}."
