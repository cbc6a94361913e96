"""What one decision says, given the gold label."""

from collections.abc import Callable, Iterable, Mapping

from surveys.tasks import YES_OR_NO, Measure, Work
from surveys.tasks.reliance.data import RelianceData

# Yes comes first, which makes it the signal for d′ and the criterion.
DECISIONS = {1: "Yes", 0: "No"}


def levels(data: RelianceData) -> range:
    return range(1, data["levels"] + 1)


def measures(data: RelianceData) -> list[Measure[RelianceData]]:
    right = data["right"]
    decision: dict[str, Iterable[int]] = {"rely": DECISIONS}
    if right:
        mistake = "under_reliance"
        description = "Whether they turned down a translation that could be relied on."
    else:
        mistake = "over_reliance"
        description = "Whether they relied on a translation that could not be relied on."
    found = [
        Measure(
            "correct",
            "Whether the decision matches the gold label.",
            "choice",
            YES_OR_NO,
            right=[1],
            function=_correct,
            decided_by=decision,
        ),
        Measure(
            "weighted",
            "Confidence as a percent of the scale's top, negative where the decision is wrong.",
            minimum=-100,
            maximum=100,
            function=_weighted,
            decided_by=decision | {"confidence": levels(data)},
        ),
        _flag(mistake, description, decision, lambda rely: rely != right),
    ]
    if data["earlier"]:
        found += _switches(right, decision | {data["earlier"]: DECISIONS})
    return found


def _correct(work: Work[RelianceData]) -> int | None:
    """Imported data may have a confidence beside a blank decision. As with any question, a blank is wrong."""
    reached = "rely" in work.answers or "confidence" in work.answers
    return int(work.answers.get("rely") == work.data["right"]) if reached else None


def _weighted(work: Work[RelianceData]) -> float | None:
    if "confidence" not in work.answers:
        return None
    top = 100 if _correct(work) else -100
    return top * float(work.answers["confidence"]) / work.data["levels"]


def _switches(right: int, decisions: Mapping[str, Iterable[int]]) -> list[Measure[RelianceData]]:
    def switch(name: str, description: str, to: Iterable[int]) -> Measure[RelianceData]:
        return _flag(name, description, decisions, lambda second, first: second != first and second in to)

    return [
        switch("switched", "Whether the decision differs from the first one.", DECISIONS),
        switch("to_right", "Whether a wrong first decision was changed.", [right]),
        switch("to_wrong", "Whether a right first decision was changed.", [1 - right]),
    ]


def _flag(
    name: str, description: str, inputs: Mapping[str, Iterable[int]], rule: Callable[..., bool]
) -> Measure[RelianceData]:
    """Return a yes-or-no measure that passes the answers named in `inputs` to `rule`, if all were given."""

    def function(work: Work[RelianceData]) -> int | None:
        answers = [work.answers.get(key) for key in inputs]
        return None if None in answers else int(rule(*answers))

    return Measure(name, description, "choice", YES_OR_NO, function=function, decided_by=inputs)
