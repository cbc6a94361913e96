"""The errors that a correction points to. A word is known by how it reads, however it got there."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from surveys.tasks.correction.operations import Sentence

# Stand for the neighbours of the first and the last word.
START, END = -1, -2


class Error(NamedTuple):
    # A wrong word is one to change, and an extra word one to delete.
    kind: Literal["wrong", "extra", "missing", "order"]
    # Two corrections found the same error if these overlap.
    marks: frozenset[tuple[str, int, int]]
    # Places in the translation as shown. A missing word has the one before it, if any.
    words: tuple[int, ...]
    fix: str = ""
    causes: tuple[str, ...] = ()


# An error of the gold standard, and the one that was found there. Either may be missing.
ErrorPair = tuple[Error | None, Error | None]


def errors_in(sentence: Sentence, gold: Sentence | None = None) -> list[Error]:
    """Return the errors of the original that the sentence's changes put right.

    A word that was deleted, and added elsewhere in another form, may be one word or two. Where changes can
    be read in two ways, the reading that agrees better with the gold standard counts.
    """
    if sentence.words == list(sentence.original):
        return []
    order = _origins(sentence)
    as_made = _errors(sentence, order)
    if gold is None:
        return as_made
    expected = errors_in(gold)
    as_in_gold = _errors(sentence, _origins_as_in(gold, sentence, order))
    # One needless change could otherwise be told as two, of which one is right by chance.
    if len(as_in_gold) > len(as_made) and _agreement(paired(as_in_gold, expected)) < len(as_in_gold):
        return as_made
    return max(as_made, as_in_gold, key=lambda found: _agreement(paired(found, expected)))


def _agreement(pairs: Sequence[ErrorPair]) -> int:
    """Return the errors that were rightly found, less those found in excess."""
    return sum(1 if expected else -1 for expected, found in pairs if found)


def _origins(sentence: Sentence) -> list[int]:
    """Return, for each of the sentence's words, the original word that it stands for, or its own number."""
    return _with_replacements(_with_retyped_words(sentence), len(sentence.original))


def _origins_as_in(gold: Sentence, sentence: Sentence, own: list[int]) -> list[int]:
    """Return the origins, taking the gold standard's wherever the two sentences read the same."""
    count, gold_origins = len(sentence.original), _origins(gold)
    matcher = SequenceMatcher(None, sentence.words, gold.words, autojunk=False)
    borrowed = {
        place + step: gold_origins[gold_place + step]
        for place, gold_place, size in matcher.get_matching_blocks()
        for step in range(size)
    }
    taken = set(borrowed.values())
    order = []
    for place, word in enumerate(own):
        origin = borrowed.get(place, count if word in taken else word)
        # Added words are numbered afresh, since the two sentences use the same numbers for them.
        order.append(origin if origin < count else count + place)
    return _with_replacements(order, count)


def _errors(sentence: Sentence, order: list[int]) -> list[Error]:
    """Return the errors, given the original word that each of the sentence's words stands for."""
    original, count = sentence.original, len(sentence.original)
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
    """Return the word and any neighbour that reads the same, since deleting either has the same effect."""
    return [
        other for other in range(max(0, word - 1), min(len(texts), word + 2)) if texts[other] == texts[word]
    ]


def _with_retyped_words(sentence: Sentence) -> list[int]:
    """Return the order of the words, taking one that was typed again nearby for the original word."""
    original, order, words = sentence.original, list(sentence.order), sentence.words

    def changed(place: int) -> bool:
        return order[place] >= len(original) or original[order[place]] != words[place]

    runs = [list(run) for is_changed, run in groupby(range(len(order)), changed) if is_changed]
    for run in runs:
        for place in filter(changed, run):
            word = order[place]
            others = {order[other]: other for other in run if changed(other)}
            for old in (old for old, text in enumerate(original) if text == words[place]):
                if old in others:
                    order[place], order[others[old]] = old, word
                    break
                if old not in order and (word >= len(original) or abs(old - word) == 1):
                    order[place] = old
                    break
    return order


def _with_replacements(order: list[int], count: int) -> list[int]:
    """Return the order, taking words that were added where others were deleted for those, one for one."""
    replaced: dict[int, int] = {}
    kept = [word for word in order if word < count]
    gone = [word for word in range(count) if word not in kept]
    for before, after, added in _insertions(order, count):
        there = (word for word in gone if _neighbours(word, kept) == (before, after))
        replaced.update(zip(added, there, strict=False))
    return [replaced.get(word, word) for word in order]


def _insertions(order: list[int], count: int) -> Iterator[tuple[int, int, list[int]]]:
    """Yield the word before, the word after and the added words, for each run of added words."""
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
    """Yield an error for each shortest stretch whose words changed places, marked by the swapped pairs."""
    ranks, start, highest = sorted(kept), 0, 0
    for place, word in enumerate(kept):
        highest = max(highest, word)
        if highest != ranks[place]:  # A word so far belongs further on, so the stretch goes on.
            continue
        stretch, start = kept[start : place + 1], place + 1
        swapped = {
            ("order", later, earlier)
            for at, earlier in enumerate(stretch)
            for later in stretch[at:]
            if later < earlier
        }
        if swapped and [texts[word] for word in stretch] != [texts[word] for word in sorted(stretch)]:
            yield Error("order", frozenset(swapped), tuple(sorted(stretch)))


def paired(found: Sequence[Error], expected: Sequence[Error]) -> list[ErrorPair]:
    """Pair each expected error with the one found there, if any. Those found in excess come last."""
    left = list(found)
    pairs: list[ErrorPair] = []
    for error in expected:
        match = next((other for other in left if other.marks & error.marks), None)
        if match:
            left.remove(match)
        pairs.append((error, match))
    return [*pairs, *((None, error) for error in left)]


def paired_causes(pairs: Sequence[ErrorPair]) -> list[tuple[str, str]]:
    """Pair expected with given causes. At one error, those that agree come first, and "" stands for none."""
    found: list[tuple[str, str]] = []
    for pair in pairs:
        expected, given = (error.causes if error else () for error in pair)
        found += [(cause, cause) for cause in expected if cause in given]
        missed = [cause for cause in expected if cause not in given]
        wrong = [cause for cause in given if cause not in expected]
        found += zip_longest(missed, wrong, fillvalue="")
    return found
