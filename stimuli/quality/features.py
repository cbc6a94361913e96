"""What a frozen encoder sees when it reads a source and its translation together."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel

from analysis.errors import InputError
from stimuli.neural.batching import each_text, most_tokens, padded_batches
from stimuli.neural.loading import Pretrained, fastest_dtype, load
from stimuli.quality import Pair, Progress

# The top layers specialise in predicting masked words and say no more about quality, so they are never run.
DEPTH = 3 / 4
LAYERS_READ = (7 / 9, 8 / 9, 1)
QUANTILES = torch.tensor([0, 0.1, 0.25, 0.5, 0.75, 1])
# The share of each group of features in the distance between two pairs, in the order of `_describe`.
SHARES = (0.47, 0.25, 0.15, 0.1, 0.03)


class Encoder:
    def __init__(self, found: Pretrained) -> None:
        self.found = found
        self.tokenizer, self.model = load(found, AutoModel, depth=DEPTH, dtype=fastest_dtype())
        if self.model.config.is_encoder_decoder or self.tokenizer.pad_token is None:
            raise InputError(f"“{found.name}” is not a text encoder like BERT or XLM-RoBERTa.")
        self.layers = [round(share * self.model.config.num_hidden_layers) for share in LAYERS_READ]

    def states(self, pairs: Sequence[Pair]) -> Iterator[tuple[int, Tensor, Tensor]]:
        """Each pair's place, and its two texts as layers x pieces x units. Pairs too long are left out."""
        if not pairs:
            return
        encoded = self.tokenizer([source for source, _ in pairs], [text for _, text in pairs])
        most = most_tokens(self.tokenizer, self.model)
        for places, inputs in padded_batches(self.tokenizer, each_text(encoded), most):
            hidden = self.model(**inputs, output_hidden_states=True).hidden_states
            layers = torch.stack([hidden[i] for i in self.layers], 1).float()
            for place, states in zip(places, layers, strict=True):
                sides = encoded.sequence_ids(place)
                yield place, states[:, _pieces_of(0, sides)], states[:, _pieces_of(1, sides)]

    def usual_states(self, pairs: Sequence[Pair]) -> Tensor:
        """Each unit's mean and spread. Unscaled, a few huge units would make all pieces look alike."""
        pieces = []
        for _, source, target in self.states(pairs):
            pieces += [source, target]
        if not pieces:
            raise InputError("The texts are too long for the encoder. Give one sentence a row.")
        spread, mean = torch.std_mean(torch.cat(pieces, 1), 1, keepdim=True)
        return torch.stack([mean, spread + 1e-6])

    def features(self, pairs: Sequence[Pair], usual: Tensor, progress: Progress) -> dict[int, Tensor]:
        """Return each pair's features by its place. Pairs that are too long are left out."""
        mean, spread = usual
        found = {}
        for place, source_states, target_states in self.states(pairs):
            source = ((source_states - mean) / spread).mean(0)
            target = ((target_states - mean) / spread).mean(0)
            found[place] = torch.cat(_describe(source, target)).half()
            progress(1)
        progress(len(pairs) - len(found))
        return found

    def weights(self) -> Tensor:
        """What to multiply standardised features by, so that each group has its share whatever its size."""
        blank = torch.ones(1, self.model.config.hidden_size)
        groups = zip(SHARES, map(len, _describe(blank, blank)), strict=True)
        return torch.cat([torch.full([size], (share / size) ** 0.5) for share, size in groups])


def _pieces_of(side: int, sides: list[int | None]) -> list[int]:
    """Return the places of the pieces of the source (side 0) or of the translation (side 1)."""
    places = [place for place, each in enumerate(sides) if each == side]
    # A text of which the tokenizer keeps nothing is stood in for by the opening mark.
    return places or [0]


def _describe(source: Tensor, target: Tensor) -> list[Tensor]:
    """Return a pair's groups of features: those of `_side` for both texts, then their lengths."""
    similarity = normalize(source) @ normalize(target).T
    sides = zip(_side(source, target, similarity), _side(target, source, similarity.T), strict=True)
    lengths = torch.tensor([len(source), len(target), len(source) / len(target)]).log()
    return [*map(torch.cat, sides), torch.cat([lengths, lengths[2:].abs()])]


def _side(own: Tensor, other: Tensor, similarity: Tensor) -> list[Tensor]:
    """One text's meaning, how its pieces differ from their counterparts, its worst pieces, and their fit."""
    counterparts = (20 * similarity).softmax(1) @ other
    fit = similarity.amax(1)
    return [
        own.mean(0),
        (own - counterparts).abs().mean(0),
        (-8 * fit).softmax(0) @ own,
        torch.cat([fit.quantile(QUANTILES), fit.mean(0, keepdim=True)]),
    ]
