"""Effort for each source word, and how far the submitted text is from the machine translation."""

import re
from collections.abc import Callable

from analysis.languages import unspaced_script
from surveys.tasks import Measure, Work
from surveys.tasks.editor.measures import keystrokes, typing_seconds
from surveys.tasks.post_editing.data import PostEditingData

# Splits as the Moses tokeniser does, on whose tokens published HTER is counted.
TOKEN = re.compile(
    r"""\b(?:[^\W\d]{1,2}\.)+(?=\s+\S)                             # an abbreviation, with its full stop
    | (?:[^\s!-,./:-@\[-_{-¿\u2010-\u206f।॥،؛؟]|(?<=\d),(?=\d)|(?<=\w)\.(?=\w))+  # a word or a number
    | ['’]\w+ | \.+ | \S""",
    re.VERBOSE,
)


def count_words(text: str, language: str) -> int:
    """Count the words, or the characters in a script that is written without spaces."""
    return len("".join(text.split()) if unspaced_script(language, text) else text.split())


def tokens(machine: str, edited: str, language: str) -> tuple[list[str], list[str]]:
    """Split both texts in the same way."""
    if unspaced_script(language, f"{machine} {edited}"):
        return list("".join(machine.split())), list("".join(edited.split()))
    return TOKEN.findall(machine), TOKEN.findall(edited)


def hter(machine: str, edited: str, language: str) -> float:
    from stimuli.scoring.ter import edits

    before, after = tokens(machine.lower(), edited.lower(), language)
    return min(1.0, edits(before, after) / len(after))


def fuzzy_match(machine: str, edited: str, language: str) -> float:
    from stimuli.scoring.ter import levenshtein

    before, after = tokens(machine, edited, language)
    return 100 * (1 - levenshtein(before, after) / max(len(before), len(after)))


def _compared(work: Work[PostEditingData], metric: Callable[[str, str, str], float]) -> float | None:
    """Return the metric of the machine translation and the submitted text, where there are both."""
    machine, edited = work.data["machine"], str(work.answers.get("text", ""))
    if not machine or not edited.strip():
        return None
    return metric(machine, edited, work.data["language"])


def _seconds_per_word(work: Work[PostEditingData]) -> float | None:
    seconds = typing_seconds(work)
    if seconds is None:
        seconds = work.seconds
    return None if seconds is None else seconds / work.data["words"]


def _keystrokes_per_word(work: Work[PostEditingData]) -> float | None:
    pressed = keystrokes(work)
    return None if pressed is None else pressed / work.data["words"]


OF_EFFORT = (
    Measure(
        "seconds_per_word",
        "Seconds with the editor open, for each source word. Without a log, the page's seconds.",
        function=_seconds_per_word,
        minimum=1,
        maximum=9,
    ),
    Measure(
        "keystrokes_per_word",
        "Keystrokes for each source word.",
        function=_keystrokes_per_word,
        minimum=0,
        maximum=10,
    ),
)
HTER: Measure[PostEditingData] = Measure(
    "hter",
    "Edits to the machine translation, for each word of the submitted text. 1 at most.",
    function=lambda work: _compared(work, hter),
    minimum=0,
    maximum=1,
)
FUZZY_MATCH: Measure[PostEditingData] = Measure(
    "fuzzy_match",
    "How alike the machine translation and the submitted text are, from 0 to 100.",
    function=lambda work: _compared(work, fuzzy_match),
    minimum=0,
    maximum=100,
)
