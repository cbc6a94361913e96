"""A text's sentences are its lines, blank ones aside, and each may have scores of its own."""

import re
from collections.abc import Sequence
from typing import TypedDict

from stimuli.models import HUMAN_SCORES, ErrorSpan, Passage, Translation

SENTENCE = re.compile(r"\S(?:[^\n]*\S)?")


class JoinedTexts(TypedDict):
    source_language: str
    target_language: str
    source: str
    reference: str
    extra_references: list[str]


class JoinedTranslation(TypedDict):
    text: str
    errors: list[ErrorSpan]
    source_errors: list[ErrorSpan]
    segment_scores: dict[str, list[float]]
    score_settings: dict[str, str]


def sentences(text: str) -> list[str]:
    return SENTENCE.findall(text)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in SENTENCE.finditer(text)]


def scored_against(settings: str) -> str:
    """Return the systems that stood in for the references, going by a score's settings."""
    return settings.partition("|refs:")[2]


def whole_scores(translation: Translation) -> dict[str, float]:
    """Every number that is stored about the translation as a whole, by its name."""
    numbers = {name: value for name, value in translation.attributes.items() if type(value) in (int, float)}
    human = {name: getattr(translation, name) for name in HUMAN_SCORES}
    human = {name: value for name, value in human.items() if value is not None}
    return numbers | translation.scores | human


def sentence_scores(translation: Translation) -> dict[str, list[float]]:
    """One number for each sentence, by name. A lone sentence has the scores of the whole."""
    count = len(sentences(translation.text))
    scores = translation.segment_scores
    if count == 1:
        scores = scores | {name: [value] for name, value in whole_scores(translation).items()}
    return {name: each for name, each in scores.items() if len(each) == count}


def joined_texts(parts: Sequence[Passage]) -> JoinedTexts:
    """The fields of a passage that has these, one after the other."""
    # The first extra reference of each part, then the second, for as long as every part has one.
    references = map(_lines, zip(*(each.extra_references for each in parts), strict=False))
    return {
        "source_language": parts[0].source_language,
        "target_language": parts[0].target_language,
        "source": _lines([each.source for each in parts]),
        "reference": _lines([each.reference for each in parts]),
        "extra_references": [text for text in references if text],
    }


def joined_translation(parts: Sequence[Translation]) -> JoinedTranslation:
    """The fields of a translation that has these, one after the other, with the scores that all have."""
    scores = [sentence_scores(part) for part in parts]
    sources = [part.passage.source for part in parts]
    names = [name for name in scores[0] if all(name in each for each in scores)]
    texts = [part.text for part in parts]
    return {
        "text": _lines(texts),
        "errors": _moved([part.errors for part in parts], texts),
        "source_errors": _moved([part.source_errors for part in parts], sources),
        "segment_scores": {name: [score for each in scores for score in each[name]] for name in names},
        "score_settings": {name: how for name, how in parts[0].score_settings.items() if name in names},
    }


def _lines(texts: Sequence[str]) -> str:
    """The texts, one a line. Empty if any is blank, since a text with a hole in it would pass for whole."""
    return "\n".join(texts) if all(text.strip() for text in texts) else ""


def _moved(errors: Sequence[list[ErrorSpan]], texts: Sequence[str]) -> list[ErrorSpan]:
    """Each text's error spans, moved to where the text lies once the texts are joined."""
    if not _lines(texts):
        return []
    moved: list[ErrorSpan] = []
    offset = 0
    for spans, text in zip(errors, texts, strict=True):
        for span in spans:
            moved.append({**span, "start": span["start"] + offset, "end": span["end"] + offset})
        offset += len(text) + 1
    return moved
