"""What the resources say of one sentence: which words may translate each place, and which follow which."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import log, log1p

import numpy as np

from stimuli.suggestions.memory import STEM, Memory, plain, runs_of, spans
from stimuli.suggestions.table import NOWHERE
from stimuli.suggestions.words import gap, lowered, split

ENTRY_FEATURES = (
    "engine", "engine_share", "engine_alone", "copy", "copy_name", "copy_unknown", "lexicon", "forward",
    "backward", "both_ways", "phrase", "long_phrase", "glossary", "engine_stem", "source_stem", "unplaced",
    "unplaced_frequency", "frequency", "unknown", "engine_frequency", "engine_and_lexicon", "engine_unmet",
)  # fmt: skip
LINK_FEATURES = (
    "engine_pair", "engine_pairs", "engine_triple", "phrase_pair", "phrase_triple", "pair", "pair_lift",
    "pair_share", "triple", "triple_share",
)  # fmt: skip
COMMON_WORDS = 400
TRANSLATIONS_A_WORD = 12
FORMS_A_STEM = 8
Features = dict[str, float]


def source_spans(source: str) -> dict[tuple[int, int], str]:
    """Every span of up to four words and the whole sentence, as an engine should read them."""
    words = split(source)
    # A capital that only starts the sentence would be copied into the translation.
    if words and words[0].istitle() and len(words[0]) > 1:
        words[0] = words[0].lower()
    pieces = [gap(last, word) + word for last, word in pairwise(["", *words])]
    return {
        (start, end): "".join(pieces[start:end]).strip()
        for start, end in (*spans(len(words)), (0, len(words)))
    }


class Evidence:
    """The features of one source's entries and links.

    An entry is a word with the place in the source that it may translate. A link is a word with the one or
    two words that it may follow.
    """

    def __init__(self, source: str, translated: Sequence[Mapping[str, str]], memory: Memory) -> None:
        self.source, self.memory, self.written = source, memory, split(source)
        self.words = lowered(self.written)
        self.entries: dict[tuple[str, int], Features] = defaultdict(lambda: defaultdict(float))
        self.links: dict[tuple[str, str], Features] = defaultdict(lambda: defaultdict(float))
        self.forms: dict[str, str] = {}
        for translations in translated:
            self._ask_engine(translations)
        self._copy_source()
        self._ask_memory()
        self._add_like_words()
        for word in memory.commonest[:COMMON_WORDS]:
            self.entries[word, NOWHERE].update(
                unplaced=1, unplaced_frequency=log(memory.counts[word] / memory.total) / 5
            )
        self._add_frequencies()
        self._settle_links()
        self._add_followers()

    def form(self, word: str, place: int) -> str:
        """Return the word with the capitals that it should be suggested with."""
        if place > 0 and self.words[place] == word:
            return self.written[place]
        return self.memory.forms.get(word) or self.forms.get(word, word)

    def entry_matrix(self) -> np.ndarray:
        return _matrix(list(self.entries.values()), ENTRY_FEATURES)

    def link_matrix(self) -> np.ndarray:
        return _matrix(list(self.links.values()), LINK_FEATURES)

    def _ask_engine(self, translations: Mapping[str, str]) -> None:
        """Add the engine's words, each at the places whose spans most often have it in their translation."""
        votes: dict[str, Counter[int]] = defaultdict(Counter)
        covering: Counter[int] = Counter()
        runs: Counter[tuple[str, str]] = Counter()
        alone = set()
        for (start, end), text in source_spans(self.source).items():
            written = split(translations[text])
            words = lowered(written)
            for index, word in enumerate(written):
                if index or word.lower() not in self.forms:
                    self.forms[word.lower()] = word
            covering.update(range(start, end))
            for word in dict.fromkeys(words):
                votes[word].update(range(start, end))
                if end - start == 1:
                    alone.add((word, start))
            runs.update(runs_of(["", *words] if start == 0 else words))
        for word, counts in votes.items():
            shares = {place: count / covering[place] for place, count in counts.items()}
            for place, share in shares.items():
                peak = share >= max(shares.get(place - 1, 0), shares.get(place + 1, 0))
                if (word, place) in alone or (peak and counts[place] >= min(2, max(counts.values()))):
                    self.entries[word, place].update(
                        engine=1, engine_share=share, engine_alone=(word, place) in alone
                    )
        for (context, word), count in runs.items():
            if " " in context:
                self.links[context, word].update(engine_triple=1)
            else:
                self.links[context, word].update(engine_pair=1, engine_pairs=log(count))

    def _copy_source(self) -> None:
        """Add the source's own words, since names and numbers often stay as they are."""
        for place, (word, written) in enumerate(zip(self.words, self.written, strict=True)):
            # A capital that starts the sentence does not make a name.
            letters = written[1:] if place == 0 else written
            is_name = not written.isalpha() or not letters.islower()
            unknown = word not in self.memory.lexicon.chances
            if is_name or self.memory.pairs:
                self.entries[word, place].update(copy=1, copy_name=is_name, copy_unknown=unknown)
                self.forms.setdefault(word, written)

    def _ask_memory(self) -> None:
        """Add the memory's translations of each word and of each span."""
        for place, word in enumerate(self.words):
            chances = self.memory.lexicon.chances.get(word, {})
            for target in sorted(chances, key=chances.__getitem__, reverse=True)[:TRANSLATIONS_A_WORD]:
                forward, backward = chances[target]
                self.entries[target, place].update(
                    lexicon=1,
                    forward=log(forward) / 3,
                    backward=log(backward + 1e-3) / 3,
                    both_ways=(forward * backward) ** 0.5,
                )
        for start, end in spans(len(self.words)):
            renderings = list(self.memory.renderings(self.words[start:end]))
            share = 1 / (len(renderings) + 1)
            for rendering in renderings:
                for word, offset in rendering.words:
                    if rendering.is_term or end - start > 1 or (word, start) in self.entries:
                        features = self.entries[word, start + offset]
                        features["long_phrase" if end - start > 1 else "phrase"] += share
                        features["glossary"] = max(features["glossary"], rendering.is_term)
                for context, word in runs_of(rendering.run):
                    name = "phrase_triple" if " " in context else "phrase_pair"
                    self.links[context, word][name] += share * (end - start)

    def _add_like_words(self) -> None:
        """Add the memory's other forms of an engine's word, and its words spelt like the source's."""
        models = [
            (word, place, "engine_stem")
            for (word, place), features in self.entries.items()
            if features["engine"]
        ]
        models += [(word, place, "source_stem") for place, word in enumerate(self.words)]
        for model, place, name in models:
            known = self.memory.by_stem.get(plain(model)[:STEM], []) if len(model) >= STEM else []
            alike = {word: _likeness(word, model) for word in known}
            for word in sorted(alike, key=alike.__getitem__, reverse=True)[:FORMS_A_STEM]:
                if word != model and alike[word] >= 0.4:
                    self.entries[word, place][name] = max(self.entries[word, place][name], alike[word])

    def _add_frequencies(self) -> None:
        for (word, place), features in self.entries.items():
            frequency, engine = log1p(self.memory.counts[word]) / 5, features["engine"]
            met = len(self.memory.occurrences.get((self.words[place],), ())) if engine else 0
            features.update(
                frequency=frequency,
                unknown=word not in self.memory.counts,
                engine_frequency=engine * frequency,
                engine_and_lexicon=engine * features["lexicon"],
                # The memory has often met the source word, and never translated it so.
                engine_unmet=log1p(met) / 3 * (not features["lexicon"]),
                long_phrase=log1p(3 * features["long_phrase"]),
            )

    def _settle_links(self) -> None:
        """Drops links between words that have no entry, and puts the phrase counts on a log scale."""
        known = {"", *(word for word, _ in self.entries)}
        for (context, word), features in list(self.links.items()):
            if not known.issuperset([word, *context.split()]):
                del self.links[context, word]
            for name in features.keys() & {"phrase_pair", "phrase_triple"}:
                features[name] = log1p(5 * features[name])

    def _add_followers(self) -> None:
        """Links the words that follow each other in the memory.

        Two words that translate nothing in this sentence are not linked, which keeps the table small.
        """
        memory, known = self.memory, {word for word, _ in self.entries}
        placed = {"", *(word for word, place in self.entries if place != NOWHERE)}
        for last in sorted(known | placed):
            shares = memory.following.get(last, {})
            for word in sorted((known if last in placed else placed) & shares.keys()):
                share, lift = shares[word]
                self.links[last, word].update(pair=1, pair_lift=lift, pair_share=share)
                if last in placed and word in placed and (after := memory.following.get(f"{last} {word}")):
                    for third in sorted(placed & after.keys()):
                        self.links[f"{last} {word}", third].update(triple=1, triple_share=after[third][0])


def _likeness(one: str, other: str) -> float:
    """The share of the longer word that both begin with, accents aside."""
    shared = 0
    for letter, other_letter in zip(plain(one), plain(other), strict=False):
        if letter != other_letter:
            break
        shared += 1
    return shared / max(len(one), len(other))


def _matrix(rows: list[Features], names: tuple[str, ...]) -> np.ndarray:
    matrix = np.zeros((len(rows), len(names)), np.float32)
    columns = {name: column for column, name in enumerate(names)}
    for row, features in enumerate(rows):
        for name, value in features.items():
            matrix[row, columns[name]] = value
    return matrix
