"""A simulated participant finds most errors, mistakes some causes and makes a few needless changes."""

import random
from collections.abc import Mapping
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from analysis.spec.design import Answers
from surveys.events import Event
from surveys.plugins import Data
from surveys.tasks.correction.material import sentence_of
from surveys.tasks.correction.measures import USUAL_MOST, errors_of, right_ones
from surveys.tasks.correction.operations import Add, Align, Edit, Operation, Unalign, decode_operations
from surveys.tasks.correction.submission import Submission

NEEDLESS_CHANGE = 0.15


def _odds(wished: Answers, measure: str, usual: float) -> float:
    """A wish in the middle of its range gives the usual odds, and one at the top is certain."""
    return usual + (1 - usual) * (2 * float(wished.get(measure, USUAL_MOST / 2)) / USUAL_MOST - 1)


def simulate(data: Data, wished: Answers, chance: random.Random) -> dict[str, str]:
    candidates, causes = data["translations"], [name for name, _ in data["causes"]]
    finds, names = _odds(wished, "errors_correct", 0.88), _odds(wished, "types_correct", 0.78)
    if "gold" in candidates[0] and (right := right_ones(data)) and chance.random() < finds:
        return {"ticked": str(chance.choice(right))}
    weights = [6.0 ** -len(errors_of(each, each.get("gold", "[]"))) for each in candidates]
    index = chance.choices(range(len(candidates)), weights)[0]
    sentence, done = sentence_of(candidates[index]), list[Operation]()

    def attempt(operation: Operation) -> None:
        with suppress(ValueError):  # it may concern a word that they never added
            sentence.apply(operation)
            done.append(operation)

    def mistaken(cause: str) -> str:
        at = causes.index(cause) + chance.choice((-1, 1, 1, chance.randrange(len(causes))))
        return causes[at % len(causes)]

    for operation in decode_operations(candidates[index].get("gold", "[]")):
        if isinstance(operation, Edit):
            given = (cause if chance.random() < names else mistaken(cause) for cause in operation.causes)
            operation = replace(operation, causes=tuple(dict.fromkeys(given)) or (causes[0],))
        if isinstance(operation, Align | Unalign) or chance.random() < finds:
            attempt(operation)
    if chance.random() < NEEDLESS_CHANGE:
        word = chance.choice(sentence.order)
        attempt(
            Edit(word, "(simulated)", (chance.choice(causes),))
            if chance.random() < 0.6
            else Add(0, "(simulated)")
        )
    if sentence.words == candidates[index]["words"]:
        return {"ticked": str(index + 1)}
    return {"work": msgspec.json.encode(Submission(index, done, sentence.words, sentence.alignment)).decode()}


def simulate_events(
    data: Data, posted: Mapping[str, str], wished: Answers, chance: random.Random
) -> list[Event]:
    blank: Data = {"ticked": [], "picked": None}
    steps: list[tuple[str, Data]] = [("opened", blank | {"operations": [[] for _ in data["translations"]]})]
    if "work" in posted:
        work = msgspec.json.decode(posted["work"])
        steps.append(("chose", blank | {"picked": work["translation"]}))
        steps += [("changed", {"operation": operation}) for operation in work["operations"]]
    else:
        steps.append(("chose", blank | {"ticked": [int(posted["ticked"]) - 1]}))
    events, time = [], 0
    for kind, detail in [*steps, ("sent", {})]:
        events.append(Event(time, kind, detail))
        time += round(150 * float(wished.get("working_seconds", 160)) * chance.lognormvariate(0, 0.4))
    return events
