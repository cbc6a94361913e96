"""The ranking model: a softmax over a sentence's entries for the word that comes next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from stimuli.suggestions.evidence import ENTRY_FEATURES, LINK_FEATURES, Evidence
from stimuli.suggestions.table import FARTHEST, JUMPS, NOWHERE, State, SuggestionLookup, SuggestionTable

NAMES = (*ENTRY_FEATURES, *LINK_FEATURES, *(f"jump_{jump}" for jump in JUMPS), "drift", "covered", "repeated")
ENTRY, LINK = slice(len(ENTRY_FEATURES)), slice(len(ENTRY_FEATURES), len(ENTRY_FEATURES) + len(LINK_FEATURES))
DRIFT, COVERED, REPEATED = map(NAMES.index, ("drift", "covered", "repeated"))
# With no parallel text: prefer what a resource gave, for the place just after the one last translated.
BY_POSITION = {
    **{f"jump_{jump}": -0.6 * abs(jump - 1) for jump in JUMPS},
    "jump_0": 1.2,  # A word may take several to translate, so staying makes up for "covered".
    **{"drift": -0.5, "covered": -1.5, "repeated": -0.8, "unplaced_frequency": 2, "copy": -1, "copy_name": 1},
    **{"engine": 1, "engine_share": 1.5, "engine_pair": 1.5, "engine_triple": 0.5, "glossary": 2},
    **{"lexicon": 1.5, "forward": 1.5, "long_phrase": 0.5, "pair_lift": 1.5, "phrase_pair": 0.5},
}
HEURISTIC = np.array([BY_POSITION.get(name, 0) for name in NAMES])
POINTS = 20
LINKS_KEPT = 20
# Each step learns from the likeliest wrong entries, and from a sample that stands for the rest.
RIVALS, SAMPLED = 60, 60
PULL_TO_HEURISTIC = 1.0
MOST_ROUNDS = 200


class _Step(NamedTuple):
    """The choice of one next word, with a row for each entry that is learned from."""

    features: np.ndarray
    # The logarithm of how many entries the row stands for.
    offsets: np.ndarray
    is_right: np.ndarray


def _points(values: np.ndarray) -> list[int]:
    return np.rint(POINTS * values).astype(int).tolist()


def _best_links(
    evidence: Evidence, weights: np.ndarray, scores: dict[tuple[str, int], int]
) -> dict[str, dict[str, int]]:
    """Return, for each context, the gains of the LINKS_KEPT words that score highest after it."""
    best: dict[str, int] = {}
    for (word, _), score in scores.items():
        if word not in best or score > best[word]:
            best[word] = score
    gains = _points(evidence.link_matrix() @ weights[LINK])
    gaining = []
    for (context, word), gain in zip(evidence.links, gains, strict=True):
        if gain > 0:
            gaining.append((gain + best[word], context, word, gain))
    links: dict[str, dict[str, int]] = defaultdict(dict)
    for _total, context, word, gain in sorted(gaining, key=itemgetter(0), reverse=True):
        if len(links[context]) < LINKS_KEPT:
            links[context][word] = gain
    return dict(links)


def table_of(evidence: Evidence, weights: np.ndarray) -> SuggestionTable:
    """Weigh a sentence's features, and return them as whole-number scores."""
    scores = dict(zip(evidence.entries, _points(evidence.entry_matrix() @ weights[ENTRY]), strict=True))
    links = _best_links(evidence, weights, scores)
    # Drift is learned for each ten words, and stored for each word.
    *jumps, drift, covered, repeated = _points(weights[LINK.stop :] * np.r_[np.ones(len(JUMPS)), 0.1, 1, 1])
    entries = [(evidence.form(word, place), place, score) for (word, place), score in scores.items()]
    capital = next((letter.isupper() for letter in evidence.source if letter.isalpha()), False)
    return SuggestionTable(evidence.source, entries, links, tuple(jumps), drift, covered, repeated, capital)


def learn(examples: Sequence[tuple[Evidence, list[str]]]) -> np.ndarray:
    """The weights that rank best, from the evidence for unseen sentences and their translations' words."""
    from scipy.optimize import minimize

    chance = np.random.default_rng(0)
    steps = [step for evidence, words in examples for step in _steps(evidence, words, chance)]
    if not steps:
        return HEURISTIC
    features, offsets, right = map(np.concatenate, zip(*steps, strict=True))
    step = np.repeat(np.arange(len(steps)), [len(each.offsets) for each in steps])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(features @ weights.astype(np.float32) + offsets, -200, 200))
        of_all, of_right = np.bincount(step, odds), np.bincount(step, odds * right)
        errors = (odds / of_all[step] - odds * right / of_right[step]).astype(np.float32)
        pull = PULL_TO_HEURISTIC * (weights - HEURISTIC)
        return np.log(of_all / of_right).sum() + pull @ (weights - HEURISTIC) / 2, errors @ features + pull

    return minimize(loss, HEURISTIC, jac=True, method="L-BFGS-B", options={"maxiter": MOST_ROUNDS}).x


def _steps(evidence: Evidence, words: list[str], chance: np.random.Generator) -> Iterator[_Step]:
    """Yield a step for each word of the translation that the evidence has an entry for."""
    lookup, state = SuggestionLookup(table_of(evidence, HEURISTIC)), State()
    entries, links = evidence.entry_matrix(), evidence.link_matrix()
    places = np.array([place for _, place in evidence.entries])
    placed = places != NOWHERE
    linked = defaultdict(list)
    for row, (context, word) in enumerate(evidence.links):
        linked[context].append((row, word))
    for word in words:
        if right := lookup.by_key.get(word):
            features = np.zeros((len(places), len(NAMES)), np.float32)
            features[:, ENTRY] = entries
            for context in state.contexts:
                if cells := [(index, row) for row, key in linked[context] for index in lookup.by_key[key]]:
                    indexes, rows = np.array(cells).T
                    features[indexes, LINK] += links[rows]
            jumps = np.clip(places - state.place, JUMPS[0], JUMPS[-1]) - JUMPS[0]
            features[np.arange(len(places)), LINK.stop + jumps] = placed
            features[:, DRIFT] = placed * np.minimum(abs(places - len(state.words)), FARTHEST) / 10
            features[:, COVERED] = np.isin(places, state.places)
            typed = [index for key in state.words for index in lookup.by_key[key]]
            features[typed, REPEATED] = 1
            order = np.argsort(-(features @ HEURISTIC), kind="stable")
            wrong = order[~np.isin(order, right)]
            rest = chance.permutation(wrong[RIVALS:])
            chosen = np.r_[right, wrong[:RIVALS], rest[:SAMPLED]]
            offsets = np.zeros(len(chosen))
            offsets[len(right) + RIVALS :] = np.log(max(len(rest) / SAMPLED, 1))
            yield _Step(features[chosen], offsets, np.arange(len(chosen)) < len(right))
        state = lookup.reading(state, word)
