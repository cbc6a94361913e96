"""A simulated participant, who accepts suggestions or makes slips so as to come near a keystroke ratio."""

import random
from collections.abc import Iterable

from analysis.caching import WORKED_OUT
from analysis.spec.design import Answers
from stimuli.suggestions.typist import Keystroke, glass_box, keystrokes
from surveys.events import Event
from surveys.tasks.editor.typist import Typist
from surveys.tasks.predictive.data import PredictiveData
from surveys.tasks.predictive.measures import ideal_keystrokes

# In characters a second.
SLOWEST = 0.1
# Every simulated participant types the same text. What a real one typed is not kept in memory.
_sample_keystrokes = WORKED_OUT.keep(ideal_keystrokes)


def act(data: PredictiveData, text: str, wished: Answers, chance: random.Random) -> list[Event]:
    typist = Typist("", chance)
    allowed = len(text) * float(wished.get("ksr", chance.uniform(0.7, 1.3)))
    for shown, added, rank in _ideal(data, text):
        keystrokes_unaided = typist.keystrokes + len(text) - len(typist.text)
        if rank and keystrokes_unaided > allowed:
            typist.record("shown", texts=["".join(pieces) for pieces in shown])
            typist.press("space")
            typist.record("accepted", text=added, rank=rank, by="key")
            typist.replace(typist.caret, typist.caret, added, "suggestion")
        else:
            typist.type(added)
    # Keystrokes that are left over go on slips, which cost two each.
    slips = min(round((allowed - typist.keystrokes) / 2), len(text))
    for _ in range(slips):
        typist.type("x")
        typist.erase()
    speed = float(wished.get("characters_per_second", chance.uniform(1, 3)))
    return typist.finish(len(text) / max(speed, SLOWEST))


def _ideal(data: PredictiveData, text: str) -> Iterable[Keystroke]:
    if data["table"]:
        return _sample_keystrokes(data["table"], data["suggestions"], text)
    if data["completion"]:
        return keystrokes(text, glass_box(lambda typed: text[len(typed) :]))
    return [Keystroke([], text, 0)]
