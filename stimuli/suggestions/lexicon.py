"""Word translation probabilities: IBM Model 1, with a liking for words at like places in their sentences."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

ROUNDS = 5
PULL_TO_DIAGONAL = 4
SMALLEST = 0.004
Words = list[str]


class Lexicon:
    def __init__(self, pairs: Sequence[tuple[Words, Words]]) -> None:
        # For a source word and a target word: the chance of the target given the source, and the reverse.
        self.chances: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
        # For each pair, the place in the source of each target word, or -1 where the two directions disagree.
        self.alignments: list[list[int]] = []
        if pairs:
            self._learn(pairs)

    def _learn(self, pairs: Sequence[tuple[Words, Words]]) -> None:
        source_words, sources = _numbered([source for source, _ in pairs])
        target_words, targets = _numbered([target for _, target in pairs])
        # One cell for each source word and target word of each pair.
        rows, columns, priors = [], [], []
        row = column = 0
        for source, target in pairs:
            i, j = np.indices((len(source), len(target)), dtype=np.int32).reshape(2, -1)
            rows.append(row + i)
            columns.append(column + j)
            priors.append(np.exp(-PULL_TO_DIAGONAL * abs((i + 0.5) / len(source) - (j + 0.5) / len(target))))
            row, column = row + len(source), column + len(target)
        in_source, in_target, prior = map(np.concatenate, (rows, columns, priors))
        codes, cells = np.unique(
            sources[in_source] * len(target_words) + targets[in_target], return_inverse=True
        )
        source_of, target_of = np.divmod(codes, len(target_words))
        forward = backward = np.ones(len(codes))
        for _ in range(ROUNDS):
            # A link counts as far as both directions believe in it.
            links = np.sqrt(
                _shares(forward[cells] * prior, in_target) * _shares(backward[cells] * prior, in_source)
            )
            counts = np.bincount(cells, links)
            forward, backward = _shares(counts, source_of, 0.3), _shares(counts, target_of, 0.3)
        for code in np.flatnonzero((forward > SMALLEST) & (counts > 0.05)).tolist():
            chances = float(forward[code]), float(backward[code])
            self.chances[source_words[source_of[code]]][target_words[target_of[code]]] = chances
        start = 0
        for source, target in pairs:
            end = start + len(source) * len(target)
            own = links[start:end].reshape(len(source), -1)
            start = end
            self.alignments.append(np.where(own.max(axis=0) > 0.3, own.argmax(axis=0), -1).tolist())


def _numbered(sentences: list[Words]) -> tuple[Words, np.ndarray]:
    """The distinct words, and all the sentences run together as indexes into those."""
    numbers: dict[str, int] = {}
    numbered = np.array([numbers.setdefault(word, len(numbers)) for words in sentences for word in words])
    return list(numbers), numbered


def _shares(values: np.ndarray, groups: np.ndarray, doubt: float = 1e-9) -> np.ndarray:
    """Each value over its group's sum. `doubt` is added to the sums, which shrinks a rare group's shares."""
    return values / (np.bincount(groups, values) + doubt)[groups]
