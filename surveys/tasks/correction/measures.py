"""One participant's work on one sentence, beside the gold standard."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from analysis.spec.design import Value
from surveys.plugins import Data
from surveys.tasks import Measure, Work
from surveys.tasks.correction.errors import Error, errors_in, paired, paired_causes
from surveys.tasks.correction.events import BREAK_SECONDS, working_seconds
from surveys.tasks.correction.material import sentence_of
from surveys.tasks.correction.operations import Sentence, decode_operations

# Rehearsals draw counts from 0 to this.
USUAL_MOST = 4


class Outcome(NamedTuple):
    ticked: list[int]
    # The translation that was corrected, and the operations on it as JSON.
    candidate: Data | None
    operations: str
    found: list[Error]
    # Expected and found. None without a gold standard.
    pairs: list[tuple[Error | None, Error | None]] | None

    @property
    def causes(self) -> list[tuple[str, str]]:
        return paired_causes(self.pairs or ())

    @property
    def sentence(self) -> Sentence | None:
        return sentence_of(self.candidate, decode_operations(self.operations)) if self.candidate else None


@functools.lru_cache(maxsize=4096)
def _errors(sources: int, words: tuple[str, ...], operations: str) -> list[Error]:
    return errors_in(Sentence(sources, words, (), decode_operations(operations)))


def errors_of(candidate: Data, operations: str) -> list[Error]:
    return _errors(len(candidate["source"]), tuple(candidate["words"]), operations)


def outcome_of(work: Work) -> Outcome | None:
    """None where the answers are missing or, as imported ones may be, do not fit the sentence."""
    candidates, answers = work.data["translations"], work.answers
    picked, operations = int(answers.get("picked", 0)), str(answers.get("operations", ""))
    try:
        ticked = [int(number) for number in str(answers.get("ticked", "")).split()]
        # Whoever ticks a translation has missed all of its errors.
        judged = [candidates[number - 1] for number in ([picked] if picked else ticked)]
        found = errors_of(judged[0], operations) if picked else []
    except (ValueError, IndexError, msgspec.DecodeError):
        return None
    if not judged:
        return None
    expected = [error for each in judged for error in errors_of(each, each.get("gold", "[]"))]
    pairs = paired(found, expected) if "gold" in judged[0] else None
    return Outcome(ticked, judged[0] if picked else None, operations, found, pairs)


def right_ones(data: Data) -> list[int]:
    return [n for n, each in enumerate(data["translations"], 1) if not errors_of(each, each["gold"])]


def _of(function: Callable[[Outcome], Value], *, gold: bool = True) -> Callable[[Work], Value | None]:
    def measure(work: Work) -> Value | None:
        outcome = outcome_of(work)
        return function(outcome) if outcome and (outcome.pairs is not None or not gold) else None

    return measure


def _verdict(work: Work) -> int | None:
    outcome = outcome_of(work)
    return int(outcome.ticked == right_ones(work.data)) if outcome and outcome.pairs is not None else None


def _alignments_changed(outcome: Outcome) -> int:
    if not outcome.candidate or not (sentence := outcome.sentence):
        return 0
    kept = {(source, word) for source, word in outcome.candidate["links"] if word in sentence.order}
    return len(kept ^ sentence.links)


def _seconds(work: Work) -> float | None:
    return working_seconds(work.events) if work.events else work.seconds


def measures(data: Data) -> list[Measure]:
    def count(name: str, description: str, function: Callable[[Outcome], int], gold: bool = True) -> Measure:
        return Measure(name, description, minimum=0, maximum=USUAL_MOST, function=_of(function, gold=gold))

    return [
        count("errors_found", "Errors that the correction points to.", lambda o: len(o.found), gold=False),
        count(
            "errors_correct",
            "Errors found that the gold standard has too.",
            lambda o: sum(map(all, o.pairs or ())),
        ),
        count(
            "errors_gold",
            "Errors in the gold standard.",
            lambda o: sum(bool(gold) for gold, _ in o.pairs or ()),
        ),
        count(
            "types_found", "Causes ticked.", lambda o: sum(len(error.causes) for error in o.found), gold=False
        ),
        count(
            "types_correct",
            "Causes ticked that the gold standard gives for the same word.",
            lambda o: sum(a == b for a, b in o.causes),
        ),
        count(
            "types_gold", "Causes in the gold standard.", lambda o: sum(bool(gold) for gold, _ in o.causes)
        ),
        count("alignments_changed", "Alignments added or deleted.", _alignments_changed, gold=False),
        Measure(
            "error_types",
            "Each cause in the gold standard with the one ticked, as JSON.",
            "text",
            classes=[name for name, _ in data["causes"]],
            function=_of(lambda outcome: msgspec.json.encode(outcome.causes).decode()),
        ),
        Measure(
            "verdict_correct",
            "Whether just the right translations were ticked.",
            "choice",
            {0: "No", 1: "Yes"},
            function=_verdict,
        ),
        Measure(
            "working_seconds",
            f"Time on the sentence. A pause counts for {BREAK_SECONDS} seconds at most.",
            minimum=20,
            maximum=300,
            function=_seconds,
        ),
    ]
