"""Running a model on many texts with little padding."""

from collections.abc import Iterator, Sequence

import torch
from transformers import BatchEncoding, PreTrainedModel, PreTrainedTokenizerBase

TOKENS_AT_ONCE = 768
Tokens = dict[str, list[int]]  # one text as its model takes it: input_ids, and whatever else that model needs


def most_tokens(tokenizer: PreTrainedTokenizerBase, model: PreTrainedModel) -> int:
    # Models of the RoBERTa family reserve two positions.
    return min(tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512) - 2)


def each_text(encoded: BatchEncoding) -> list[Tokens]:
    """Splits what the tokenizer made of many texts into the tokens of each."""
    return [dict(zip(encoded, values, strict=True)) for values in zip(*encoded.values(), strict=True)]


def padded_batches(
    tokenizer: PreTrainedTokenizerBase, texts: Sequence[Tokens], most: int
) -> Iterator[tuple[list[int], dict[str, torch.Tensor]]]:
    """The places and inputs of texts of like length, longest first. Those over `most` tokens are left out."""
    lengths = [len(text["input_ids"]) for text in texts]
    order = sorted((i for i, length in enumerate(lengths) if length <= most), key=lambda i: -lengths[i])
    start = 0
    while start < len(order):
        longest = max(1, lengths[order[start]])
        places = order[start : start + max(1, TOKENS_AT_ONCE // longest)]
        padded = tokenizer.pad([texts[i] for i in places], padding_side="right", return_tensors="pt")
        yield places, dict(padded)
        start += len(places)
