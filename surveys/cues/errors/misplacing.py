"""Marks as a mistaken detector might put them: as many and as long, on words that are right."""

import random

from stimuli.marks import Span
from stimuli.selection.differences import TOKEN


def misplaced(text: str, spans: list[Span]) -> list[Span]:
    """A text without errors gets one false alarm. The same text always gets the same marks."""
    chance, moved = random.Random(text), list[Span]()
    words = [
        (token.end() - len(word), token.end())
        for token in TOKEN.finditer(text)
        if (word := token[0].lstrip())[:1].isalnum()
    ]
    lengths = [
        max(1, sum(start < last and first < end for first, last in words)) if start < end else 0
        for start, end in spans
    ]
    for length in lengths or [1]:
        for shorter in range(length, 0, -1) or [0]:
            if free := [span for span in _runs(text, words, shorter) if _is_clear(span, spans + moved)]:
                # Detectors seldom flag a lone "a" or "of".
                moved.append(chance.choices(free, [1 + (end - start) ** 2 for start, end in free])[0])
                break
    return sorted(moved)


def _runs(text: str, words: list[Span], length: int) -> list[Span]:
    """Every run of that many words within a line. Runs of none are the gaps."""
    if not length:
        return [(end, end) for _, end in words]
    runs = ((first[0], last[1]) for first, last in zip(words, words[length - 1 :], strict=False))
    return [(start, end) for start, end in runs if "\n" not in text[start:end]]


def _is_clear(span: Span, taken: list[Span]) -> bool:
    return all(span[1] < start or end < span[0] for start, end in taken)
