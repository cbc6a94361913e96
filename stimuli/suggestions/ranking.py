"""The ranking model: a softmax over a sentence's entries for the word that comes next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from stimuli.suggestions.evidence import ENTRY_FEATURES, LINK_FEATURES, Evidence
from stimuli.suggestions.table import FARTHEST, JUMPS, NOWHERE, State, SuggestionLookup, SuggestionTable

NAMES = (*ENTRY_FEATURES, *LINK_FEATURES, *(f"jump_{jump}" for jump in JUMPS), "drift", "covered", "repeated")
ENTRY, LINK = slice(len(ENTRY_FEATURES)), slice(len(ENTRY_FEATURES), len(ENTRY_FEATURES) + len(LINK_FEATURES))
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


def table_of(evidence: Evidence, weights: np.ndarray) -> SuggestionTable:
    def points(values: np.ndarray) -> list[int]:
        return np.rint(POINTS * values).astype(int).tolist()

    scores = dict(zip(evidence.entries, points(evidence.entry_matrix() @ weights[ENTRY]), strict=True))
    best = {word: score for (word, _), score in sorted(scores.items(), key=lambda entry: entry[1])}
    links: dict[str, dict[str, int]] = defaultdict(dict)
    gains = zip(evidence.links, points(evidence.link_matrix() @ weights[LINK]), strict=True)
    for (context, word), gain in sorted(gains, key=lambda link: -link[1] - best[link[0][1]]):
        if gain > 0 and len(links[context]) < LINKS_KEPT:
            links[context][word] = gain
    *jumps, drift, covered, repeated = points(weights[LINK.stop :] * np.r_[np.ones(len(JUMPS)), 0.1, 1, 1])
    entries = [(evidence.form(word, place), place, score) for (word, place), score in scores.items()]
    capital = next((letter.isupper() for letter in evidence.source if letter.isalpha()), False)
    return SuggestionTable(
        evidence.source, entries, dict(links), tuple(jumps), drift, covered, repeated, capital
    )


def learn(examples: Sequence[tuple[Evidence, list[str]]]) -> np.ndarray:
    """The weights that rank best, from the evidence for unseen sentences and their translations' words."""
    from scipy.optimize import minimize

    chance = np.random.default_rng(0)
    steps = [step for evidence, words in examples for step in _steps(evidence, words, chance)]
    if not steps:
        return HEURISTIC
    features, offsets, right = map(np.concatenate, zip(*steps, strict=True))
    step = np.repeat(np.arange(len(steps)), [len(each[1]) for each in steps])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(features @ weights.astype(np.float32) + offsets, -200, 200))
        of_all, of_right = np.bincount(step, odds), np.bincount(step, odds * right)
        errors = (odds / of_all[step] - odds * right / of_right[step]).astype(np.float32)
        pull = PULL_TO_HEURISTIC * (weights - HEURISTIC)
        return np.log(of_all / of_right).sum() + pull @ (weights - HEURISTIC) / 2, errors @ features + pull

    return minimize(loss, HEURISTIC, jac=True, method="L-BFGS-B", options={"maxiter": MOST_ROUNDS}).x


def _steps(
    evidence: Evidence, words: list[str], chance: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each known word: some entries' features, how many each stands for, and which are right."""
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
            features[:, -3] = placed * np.minimum(abs(places - len(state.words)), FARTHEST) / 10
            features[:, -2] = np.isin(places, state.places)
            features[[index for key in state.words for index in lookup.by_key[key]], -1] = 1
            order = np.argsort(-(features @ HEURISTIC), kind="stable")
            wrong = order[~np.isin(order, right)]
            rest = chance.permutation(wrong[RIVALS:])
            chosen = np.r_[right, wrong[:RIVALS], rest[:SAMPLED]]
            offsets = np.zeros(len(chosen))
            offsets[len(right) + RIVALS :] = np.log(max(len(rest) / SAMPLED, 1))
            yield features[chosen], offsets, np.arange(len(chosen)) < len(right)
        state = lookup.reading(state, word)
