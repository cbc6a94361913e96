"""Effort for each source word, and how far the submitted text is from the machine translation."""

import re

from stimuli.scoring.metrics import UNSPACED
from surveys.tasks import Measure, Work
from surveys.tasks.editor.measures import keystrokes, typing_seconds

# Splits as the Moses tokeniser does, on whose tokens published HTER is counted.
TOKEN = re.compile(
    r"""\b(?:[^\W\d]{1,2}\.)+(?=\s+\S)                             # an abbreviation, with its full stop
    | (?:[^\s!-,./:-@\[-_{-¿\u2010-\u206f।॥،؛؟]|(?<=\d),(?=\d)|(?<=\w)\.(?=\w))+  # a word or a number
    | ['’]\w+ | \.+ | \S""",
    re.VERBOSE,
)


def _is_unspaced(language: str) -> bool:
    return language.partition("-")[0].lower() in UNSPACED


def count_words(text: str, language: str) -> int:
    """Characters, in a language that is written without spaces."""
    return len("".join(text.split()) if _is_unspaced(language) else text.split())


def tokens(text: str, language: str) -> list[str]:
    return list("".join(text.split())) if _is_unspaced(language) else TOKEN.findall(text)


def hter(machine: str, edited: str, language: str) -> float:
    from stimuli.scoring.ter import edits

    before, after = (tokens(text.lower(), language) for text in (machine, edited))
    return min(1.0, edits(before, after) / len(after))


def fuzzy_match(machine: str, edited: str, language: str) -> float:
    from stimuli.scoring.ter import levenshtein

    before, after = tokens(machine, language), tokens(edited, language)
    return 100 * (1 - levenshtein(before, after) / max(len(before), len(after)))


def _texts(work: Work) -> tuple[str, str, str] | None:
    machine, edited = work.data["machine"], str(work.answers.get("text", ""))
    return (machine, edited, work.data["language"]) if machine and edited.strip() else None


def _seconds_per_word(work: Work) -> float | None:
    seconds = work.seconds if (logged := typing_seconds(work)) is None else logged
    return None if seconds is None else seconds / work.data["words"]


def _keystrokes_per_word(work: Work) -> float | None:
    return None if (pressed := keystrokes(work)) is None else pressed / work.data["words"]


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
HTER = Measure(
    "hter",
    "Edits to the machine translation, for each word of the submitted text. 1 at most.",
    function=lambda work: hter(*texts) if (texts := _texts(work)) else None,
    minimum=0,
    maximum=1,
)
FUZZY_MATCH = Measure(
    "fuzzy_match",
    "How alike the machine translation and the submitted text are, from 0 to 100.",
    function=lambda work: fuzzy_match(*texts) if (texts := _texts(work)) else None,
    minimum=0,
    maximum=100,
)
