"""A translation memory or glossary, indexed so that it can translate spans."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from stimuli.suggestions.lexicon import Lexicon, Words
from stimuli.suggestions.words import lowered, split

LONGEST_SPAN = 4
STEM = 4
OCCURRENCES_READ = 25
Pair = tuple[str, str]


class Rendering(NamedTuple):
    """How one pair translates a span: its words with their places in the span, and the run round them."""

    words: list[tuple[str, int]]
    run: Words
    # The span is the pair's whole source, as in a glossary.
    is_term: bool


def spans(length: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of every run of up to LONGEST_SPAN words in a sentence of this length."""
    for start in range(length):
        for end in range(start + 1, min(start + LONGEST_SPAN, length) + 1):
            yield start, end


def runs_of(words: Words) -> list[tuple[str, str]]:
    """Each word after its last one and its last two. An empty word is the start of the sentence."""
    twos = [f"{first} {second}" for first, second in pairwise(words)]
    return [*pairwise(words), *zip(twos, words[2:], strict=False)]


@lru_cache(maxsize=100_000)
def plain(word: str) -> str:
    """The word without its accents."""
    return "".join(
        letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter)
    )


class Memory:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        written = [(split(source), split(target)) for source, target in pairs]
        self.pairs = [(lowered(source), lowered(target)) for source, target in written]
        self.lexicon = Lexicon(self.pairs)
        self.counts = Counter(word for _, target in self.pairs for word in target)
        self.total = self.counts.total()
        # A sentence's first word says nothing of how it is usually written.
        forms: Counter[str] = Counter()
        for _, target in written:
            forms.update(target[1:] if len(target) > LONGEST_SPAN else target)
        self.forms = {word.lower(): word for word, _ in reversed(forms.most_common())}
        self.commonest = [word for word, _ in self.counts.most_common()]
        self.by_stem: dict[str, Words] = defaultdict(list)
        for word in self.commonest:
            self.by_stem[plain(word)[:STEM]].append(word)
        self.following = self._following()
        self.occurrences: dict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)
        for number, (source, _) in enumerate(self.pairs):
            for start, end in spans(len(source)):
                found = self.occurrences[tuple(source[start:end])]
                if len(found) < OCCURRENCES_READ:
                    found.append((number, start))

    def _following(self) -> dict[str, dict[str, tuple[float, float]]]:
        """After one word or two: each word's share, and how far that is above its share anywhere."""
        counted: dict[str, dict[str, int]] = defaultdict(dict)
        runs = Counter(run for _, target in self.pairs for run in runs_of(["", *target]))
        for (context, word), count in runs.items():
            counted[context][word] = count
        following = {}
        for context, counts in counted.items():
            # The more kinds of word have followed, the likelier a new one is (Witten and Bell).
            kinds, total = len(counts), sum(counts.values())
            following[context] = {
                word: (count / (total + kinds), log1p(count / kinds * self.total / self.counts[word]) / 3)
                for word, count in counts.items()
            }
        return following

    def renderings(self, span: Words) -> Iterator[Rendering]:
        """Yield how each pair that has this span in its source translates it."""
        for number, start in self.occurrences.get(tuple(span), ()):
            source, target = self.pairs[number]
            places = self.lexicon.alignments[number]
            linked = [index for index, place in enumerate(places) if start <= place < start + len(span)]
            is_term = len(source) == len(span)
            if is_term:
                linked = [0, len(target) - 1]
            elif not linked or linked[-1] - linked[0] > len(span) + 3:
                continue
            words, place = [], 0
            for index in range(linked[0], linked[-1] + 1):
                if index in linked and places[index] >= 0:
                    place = places[index] - start
                words.append((target[index], place))
            # With one more word on each side. A term says nothing of how sentences start.
            run = ["", *target][linked[0] : linked[-1] + 3]
            yield Rendering(words, run[1:] if is_term else run, is_term)
