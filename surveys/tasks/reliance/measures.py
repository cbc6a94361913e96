"""What one decision says, given the gold label."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from surveys.plugins import Data
from surveys.tasks import Measure, Work

# Yes comes first, which makes it the signal for d′ and the criterion.
DECISIONS = {1: "Yes", 0: "No"}
FLAG: dict[str, Any] = {"kind": "choice", "options": {0: "No", 1: "Yes"}}


def levels(data: Data) -> range:
    return range(1, data["levels"] + 1)


def measures(data: Data) -> list[Measure]:
    right = data["right"]
    decision: dict[str, Iterable[int]] = {"rely": DECISIONS}
    mistake = (
        ("under_reliance", "Whether they turned down a translation that could be relied on.")
        if right
        else ("over_reliance", "Whether they relied on a translation that could not be relied on.")
    )
    found = [
        Measure(
            "correct",
            "Whether the decision matches the gold label.",
            right=[1],
            function=_correct,
            decided_by=decision,
            **FLAG,
        ),
        Measure(
            "weighted",
            "Confidence as a percent of the scale's top, negative where the decision is wrong.",
            minimum=-100,
            maximum=100,
            function=_weighted,
            decided_by=decision | {"confidence": levels(data)},
        ),
        _measure(*mistake, decision, lambda rely: int(rely != right), **FLAG),
    ]
    return found + _switches(right, decision | {data["earlier"]: DECISIONS}) if data["earlier"] else found


def _correct(work: Work) -> int | None:
    """Imported data may have a confidence beside a blank decision. As with any question, a blank is wrong."""
    reached = "rely" in work.answers or "confidence" in work.answers
    return int(work.answers.get("rely") == work.data["right"]) if reached else None


def _weighted(work: Work) -> float | None:
    if "confidence" not in work.answers:
        return None
    return (100 if _correct(work) else -100) * float(work.answers["confidence"]) / work.data["levels"]


def _switches(right: int, decisions: Mapping[str, Iterable[int]]) -> list[Measure]:
    def switch(name: str, description: str, to: Iterable[int]) -> Measure:
        return _measure(
            name, description, decisions, lambda now, then: int(now != then and now in to), **FLAG
        )

    return [
        switch("switched", "Whether the decision differs from the first one.", DECISIONS),
        switch("to_right", "Whether a wrong first decision was changed.", [right]),
        switch("to_wrong", "Whether a right first decision was changed.", [1 - right]),
    ]


def _measure(
    name: str, description: str, inputs: Mapping[str, Iterable[int]], rule: Callable[..., float], **shape: Any
) -> Measure:
    def function(work: Work) -> float | None:
        answers = [work.answers.get(key) for key in inputs]
        return None if None in answers else rule(*answers)

    return Measure(name, description, function=function, decided_by=inputs, **shape)
