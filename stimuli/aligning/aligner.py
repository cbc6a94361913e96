"""Linking words whose pieces are each other's nearest neighbours in the encoder.

The method is SimAlign's IterMax (Jalili Sabet et al. 2020), which needs no training.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from transformers import AutoModel

from stimuli.neural.batching import each_text, most_tokens, padded_batches
from stimuli.neural.loading import fastest_dtype, fetch, load

Links = list[tuple[int, int]]
Words = Sequence[str]


class Pieces(NamedTuple):
    """For each piece of a text, its unit vector and the word that it belongs to."""

    vectors: torch.Tensor
    words: list[int]


class Aligner:
    def __init__(self, encoder: str) -> None:
        found = fetch(encoder)
        # Languages are closest about two thirds of the way up an encoder.
        self.tokenizer, self.model = load(found, AutoModel, depth=2 / 3, dtype=fastest_dtype())
        self.identity = f"{found.identity}|layer:{self.model.config.num_hidden_layers}|itermax"

    def align(self, pairs: Sequence[tuple[Words, Words]]) -> list[Links | None]:
        """For each source and translation, in words, the sorted links. None where a text is too long."""
        pieces = self._pieces({tuple(words) for pair in pairs for words in pair})
        found = [(pieces.get(tuple(source)), pieces.get(tuple(words))) for source, words in pairs]
        return [_word_links(source, target) if source and target else None for source, target in found]

    def _pieces(self, distinct: set[tuple[str, ...]]) -> dict[tuple[str, ...], Pieces]:
        """Encode each text, given as its words. Those too long for the encoder are left out."""
        pieces: dict[tuple[str, ...], Pieces] = {(): Pieces(torch.empty(0), [])}
        texts = sorted(words for words in distinct if words)
        if not texts:
            return pieces
        encoded = self.tokenizer(list(map(list, texts)), is_split_into_words=True)
        most = most_tokens(self.tokenizer, self.model)
        for places, inputs in padded_batches(self.tokenizer, each_text(encoded), most):
            states = torch.nn.functional.normalize(self.model(**inputs).last_hidden_state.float(), dim=-1)
            for place, vectors in zip(places, states, strict=True):
                words = {i: word for i, word in enumerate(encoded.word_ids(place)) if word is not None}
                pieces[texts[place]] = Pieces(vectors[list(words)], list(words.values()))
        return pieces


def _word_links(source: Pieces, target: Pieces) -> Links:
    if not source.words or not target.words:
        return []
    linked = matches((source.vectors @ target.vectors.T + 1) / 2)
    return sorted({(source.words[i], target.words[j]) for i, j in linked.nonzero().tolist()})


def matches(similarity: torch.Tensor) -> torch.Tensor:
    """Mutual best matches, then a second round among the pairs in which a piece is still free."""
    first = _mutual(similarity)
    taken = first.any(1, keepdim=True).int() + first.any(0, keepdim=True).int()
    return first | _mutual(similarity * torch.tensor([1, 0.9, 0])[taken])


def _mutual(similarity: torch.Tensor) -> torch.Tensor:
    rows, columns = map(torch.arange, similarity.shape)
    best_of_row = similarity.argmax(1, keepdim=True) == columns
    best_of_column = similarity.argmax(0, keepdim=True) == rows[:, None]
    return best_of_row & best_of_column & (similarity > 0)
