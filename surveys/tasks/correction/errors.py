"""The errors that a correction points to. A word is known by how it reads, however it got there."""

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
    original, count = sentence.original, len(sentence.original)
    order = _with_replacements(_with_retyped_words(sentence), count)
    # For each word, the block that stands for it on the page.
    blocks = dict(zip(order, sentence.order, strict=True))
    texts = {word: sentence.texts[block] for word, block in blocks.items()}
    kept = [word for word in order if word < count]
    # A new first word moves the capital letter, which is no further error.
    recased = {0, order[0]} if order[0] else set()
    wrong = [
        word
        for word in kept
        if texts[word] != original[word]
        and not (word in recased and texts[word].lower() == original[word].lower())
    ]
    errors = [
        Error("wrong", _at(word), (word,), texts[word], sentence.causes.get(blocks[word], ()))
        for word in wrong
    ]
    for before, after, added in _insertions(order, count):
        # When one word becomes two, either of them may be the added one.
        marks = {("after", before, 0), ("before", after, 0)}
        marks |= {(side, word, 0) for side, word in (("before", before), ("after", after)) if word in wrong}
        fix = " ".join(texts[word] for word in added)
        errors.append(Error("missing", frozenset(marks), (before,) if before != START else (), fix))
    gone = [word for word in range(count) if word not in blocks]
    return [
        *errors,
        *(Error("extra", _at(*_copies(word, original)), (word,)) for word in gone),
        *_reorderings(kept, original),
    ]


def _at(*words: int) -> frozenset[tuple[str, int, int]]:
    return frozenset(("word", word, 0) for word in words)


def _copies(word: int, texts: Sequence[str]) -> list[int]:
    """Deleting either of a doubled word comes to the same."""
    return [
        other for other in range(max(0, word - 1), min(len(texts), word + 2)) if texts[other] == texts[word]
    ]


def _with_retyped_words(sentence: Sentence) -> list[int]:
    """A word that was deleted and added again, or typed over a changed neighbour, is that word."""
    original, order, words = sentence.original, list(sentence.order), sentence.words

    def changed(place: int) -> bool:
        return order[place] >= len(original) or original[order[place]] != words[place]

    runs = [list(run) for is_changed, run in groupby(range(len(order)), changed) if is_changed]
    for run in runs:
        for place in filter(changed, run):
            word, others = order[place], {order[other]: other for other in run if changed(other)}
            for old in (old for old, text in enumerate(original) if text == words[place]):
                if old in others:
                    order[place], order[others[old]] = old, word
                    break
                if old not in order and (word >= len(original) or abs(old - word) == 1):
                    order[place] = old
                    break
    return order


def _with_replacements(order: list[int], count: int) -> list[int]:
    """Words that were added where others were deleted are those words, one for one."""
    kept, replaced = [word for word in order if word < count], dict[int, int]()
    gone = [word for word in range(count) if word not in kept]
    for before, after, added in _insertions(order, count):
        there = (word for word in gone if _neighbours(word, kept) == (before, after))
        replaced.update(zip(added, there, strict=False))
    return [replaced.get(word, word) for word in order]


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
