"""A text's sentences are its lines, blank ones aside, and each may have scores of its own."""

import re

from stimuli.models import HUMAN_SCORES, Translation

SENTENCE = re.compile(r"\S(?:[^\n]*\S)?")


def sentences(text: str) -> list[str]:
    return SENTENCE.findall(text)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in SENTENCE.finditer(text)]


def whole_scores(translation: Translation) -> dict[str, float]:
    """Every number that is stored about the translation as a whole, by its name."""
    numbers = {name: value for name, value in translation.attributes.items() if type(value) in (int, float)}
    human = {name: value for name in HUMAN_SCORES if (value := getattr(translation, name)) is not None}
    return numbers | translation.scores | human


def sentence_scores(translation: Translation) -> dict[str, list[float]]:
    """One number for each sentence, by name. A lone sentence has the scores of the whole."""
    count = len(sentences(translation.text))
    whole = {name: [value] for name, value in whole_scores(translation).items()}
    return {
        name: each
        for name, each in (
            translation.segment_scores | whole if count == 1 else translation.segment_scores
        ).items()
        if len(each) == count
    }
