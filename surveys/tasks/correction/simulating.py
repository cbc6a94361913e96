"""A simulated participant finds most errors, mistakes some causes and makes a few needless changes."""

import random
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from analysis.spec.design import Answers
from surveys.events import Event
from surveys.tasks.correction.data import Candidate, CorrectionData
from surveys.tasks.correction.events import Chose, Opened
from surveys.tasks.correction.material import sentence_of
from surveys.tasks.correction.measures import USUAL_MOST, gold_errors, right_ones
from surveys.tasks.correction.operations import (
    Add,
    Align,
    Edit,
    Operation,
    Sentence,
    Unalign,
    decode_operations,
)
from surveys.tasks.correction.options import cause_names
from surveys.tasks.correction.submission import PostedCorrection

# The usual probability of each.
FINDS_AN_ERROR = 0.88
NAMES_ITS_CAUSE = 0.78
NEEDLESS_CHANGE = 0.15


def _odds(wished: Answers, measure: str, usual: float) -> float:
    """A wish in the middle of its range gives the usual odds, and one at the top is certain."""
    return usual + (1 - usual) * (2 * float(wished.get(measure, USUAL_MOST / 2)) / USUAL_MOST - 1)


def simulate(data: CorrectionData, wished: Answers, chance: random.Random) -> dict[str, str]:
    candidates = data["translations"]
    right = right_ones(data) if "gold" in candidates[0] else []
    if right and chance.random() < _odds(wished, "errors_correct", FINDS_AN_ERROR):
        return {"ticked": str(chance.choice(right))}
    # The fewer errors a translation has, the likelier it is to be picked.
    weights = [6.0 ** -len(gold_errors(each)) for each in candidates]
    index = chance.choices(range(len(candidates)), weights)[0]
    sentence, done = _corrected(candidates[index], cause_names(data["causes"]), wished, chance)
    if sentence.words == candidates[index]["words"]:
        return {"ticked": str(index + 1)}
    posted = PostedCorrection(index, done, sentence.words, sentence.alignment)
    return {"work": msgspec.json.encode(posted).decode()}


def _corrected(
    candidate: Candidate, causes: list[str], wished: Answers, chance: random.Random
) -> tuple[Sentence, list[Operation]]:
    """Make most of the gold standard's operations, and return the sentence and those that were made."""
    finds = _odds(wished, "errors_correct", FINDS_AN_ERROR)
    names = _odds(wished, "types_correct", NAMES_ITS_CAUSE)
    sentence = sentence_of(candidate)
    done: list[Operation] = []

    def attempt(operation: Operation) -> None:
        with suppress(ValueError):  # it may concern a word that they never added
            sentence.apply(operation)
            done.append(operation)

    def mistaken(cause: str) -> str:
        at = causes.index(cause) + chance.choice((-1, 1, 1, chance.randrange(len(causes))))
        return causes[at % len(causes)]

    for operation in decode_operations(candidate.get("gold", "[]")):
        if isinstance(operation, Edit):
            given = (cause if chance.random() < names else mistaken(cause) for cause in operation.causes)
            operation = replace(operation, causes=tuple(dict.fromkeys(given)) or (causes[0],))
        if isinstance(operation, Align | Unalign) or chance.random() < finds:
            attempt(operation)
    if chance.random() < NEEDLESS_CHANGE:
        word = chance.choice(sentence.order)
        if chance.random() < 0.6:
            attempt(Edit(word, "(simulated)", (chance.choice(causes),)))
        else:
            attempt(Add(0, "(simulated)"))
    return sentence, done


def simulate_events(
    data: CorrectionData, posted: Mapping[str, str], wished: Answers, chance: random.Random
) -> list[Event]:
    opened = Opened(ticked=[], picked=None, operations=[[] for _ in data["translations"]])
    steps: list[tuple[str, Mapping[str, object]]] = [("opened", opened)]
    if "work" in posted:
        work = msgspec.json.decode(posted["work"])
        steps.append(("chose", Chose(ticked=[], picked=work["translation"])))
        steps += [("changed", {"operation": operation}) for operation in work["operations"]]
    else:
        steps.append(("chose", Chose(ticked=[int(posted["ticked"]) - 1], picked=None)))
    steps.append(("sent", {}))
    events, time = [], 0
    for kind, detail in steps:
        events.append(Event(time, kind, detail))
        time += round(150 * float(wished.get("working_seconds", 160)) * chance.lognormvariate(0, 0.4))
    return events
