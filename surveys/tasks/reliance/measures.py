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
    right, top = data["right"], data["levels"]
    decision: dict[str, Iterable[int]] = {"rely": DECISIONS}
    mistake = (
        ("under_reliance", "Whether they turned down a translation that could be relied on.")
        if right
        else ("over_reliance", "Whether they relied on a translation that could not be relied on.")
    )
    found = [
        _measure(
            "correct",
            "Whether the decision matches the gold label.",
            decision,
            lambda rely: int(rely == right),
            right=[1],
            **FLAG,
        ),
        _measure(
            "weighted",
            "Confidence as a percent of the scale's top, negative where the decision is wrong.",
            decision | {"confidence": levels(data)},
            lambda rely, confidence: (100 if rely == right else -100) * confidence / top,
            minimum=-100,
            maximum=100,
        ),
        _measure(*mistake, decision, lambda rely: int(rely != right), **FLAG),
    ]
    return found + _switches(right, decision | {data["earlier"]: DECISIONS}) if data["earlier"] else found


def _switches(right: int, decisions: Mapping[str, Iterable[int]]) -> list[Measure]:
    def switch(name: str, description: str, to: Iterable[int]) -> Measure:
        # The first decision may be an ordinary question, whose No has another code.
        return _measure(
            name, description, decisions, lambda now, then: int(now != (then == 1) and now in to), **FLAG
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
