"""The errors that a correction points to. They come from its result, so the way there does not matter."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from surveys.tasks.correction.operations import Sentence

START, END = -1, -2


class Error(NamedTuple):
    # wrong (a word to change), extra (to delete), missing or order.
    kind: str
    # Two corrections found the same error if these overlap.
    marks: frozenset[tuple[str, int, int]]
    # Places in the translation as shown. A missing word has the one before it, if any.
    words: tuple[int, ...]
    fix: str = ""
    causes: tuple[str, ...] = ()


def errors_in(sentence: Sentence) -> list[Error]:
    if sentence.words == list(sentence.original):
        return []
    count, order = len(sentence.original), _with_retyped_words(sentence)
    kept = [word for word in order if word < count]
    gone = [word for word in range(count) if word not in kept]
    edited = set(sentence.edited)
    errors = [
        Error("wrong", _at(word), (word,), sentence.texts[word], sentence.causes[word])
        for word in kept
        if word in edited
    ]
    for before, after, added in _insertions(order, count):
        fix = " ".join(sentence.texts[word] for word in added)
        beside = (word for word in gone if _neighbours(word, kept) == (before, after))
        if (replaced := next(beside, None)) is not None:
            gone.remove(replaced)
            errors.append(Error("wrong", _at(replaced), (replaced,), fix))
        else:
            marks = frozenset({("after", before, 0), ("before", after, 0)})
            errors.append(Error("missing", marks, (before,) if before != START else (), fix))
    return [
        *errors,
        *(Error("extra", _at(*_copies(word, sentence.original)), (word,)) for word in gone),
        *_reorderings(kept, sentence.original),
    ]


def _at(*words: int) -> frozenset[tuple[str, int, int]]:
    return frozenset(("word", word, 0) for word in words)


def _copies(word: int, texts: Sequence[str]) -> list[int]:
    """Deleting either of a doubled word comes to the same."""
    return [
        other for other in range(max(0, word - 1), min(len(texts), word + 2)) if texts[other] == texts[word]
    ]


def _with_retyped_words(sentence: Sentence) -> list[int]:
    """A word that was deleted and added again is that word, moved or not."""
    count, order = len(sentence.original), list(sentence.order)
    for place, word in enumerate(order):
        if word >= count:
            same = (old for old, text in enumerate(sentence.original) if text == sentence.texts[word])
            order[place] = next((old for old in same if old not in order), word)
    return order


def _insertions(order: list[int], count: int) -> Iterator[tuple[int, int, list[int]]]:
    """Each run of added words, with the words on either side."""
    padded, place = [START, *order, END], 0
    for is_added, run in groupby(padded, lambda word: word >= count):
        words = list(run)
        if is_added:
            yield padded[place - 1], padded[place + len(words)], words
        place += len(words)


def _neighbours(word: int, kept: list[int]) -> tuple[int, int]:
    before = max((other for other in kept if other < word), default=START)
    return before, min((other for other in kept if other > word), default=END)


def _reorderings(kept: list[int], texts: Sequence[str]) -> Iterator[Error]:
    """One for each shortest stretch whose words changed places, marked by the pairs that swapped."""
    ranks, start, highest = sorted(kept), 0, 0
    for place, word in enumerate(kept):
        highest = max(highest, word)
        if highest == ranks[place]:
            stretch, start = kept[start : place + 1], place + 1
            swapped = {("order", b, a) for at, a in enumerate(stretch) for b in stretch[at:] if b < a}
            if swapped and [texts[word] for word in stretch] != [texts[word] for word in sorted(stretch)]:
                yield Error("order", frozenset(swapped), tuple(sorted(stretch)))


def paired(found: Sequence[Error], expected: Sequence[Error]) -> list[tuple[Error | None, Error | None]]:
    """Each expected error with the one found there, if any, then those found in excess."""
    left, pairs = list(found), list[tuple[Error | None, Error | None]]()
    for error in expected:
        if match := next((other for other in left if other.marks & error.marks), None):
            left.remove(match)
        pairs.append((error, match))
    return [*pairs, *((None, error) for error in left)]


def paired_causes(pairs: Sequence[tuple[Error | None, Error | None]]) -> list[tuple[str, str]]:
    """Expected and given. At one error, those that agree pair up first, and "" stands for none."""
    found: list[tuple[str, str]] = []
    for pair in pairs:
        expected, given = (error.causes if error else () for error in pair)
        found += [(cause, cause) for cause in expected if cause in given]
        missed, wrong = (
            [c for c in one if c not in other] for one, other in ((expected, given), (given, expected))
        )
        found += zip_longest(missed, wrong, fillvalue="")
    return found
