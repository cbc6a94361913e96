"""Someone else's model: a classifier of text pairs with a single output, where more is better."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification

from analysis.errors import InputError
from stimuli.neural.batching import each_text, most_tokens, padded_batches
from stimuli.neural.loading import fetch, load
from stimuli.quality import Pair, Progress
from stimuli.quality.scale import ScoreScale

# From right to ruined, to see what range a model answers in. Model-written.
PROBES = [
    ("Der Zug fährt um acht Uhr ab.", "The train leaves at eight o'clock."),
    ("Сегодня идёт дождь.", "It is raining today."),
    ("The museum is closed on Mondays.", "El museo cierra los lunes."),
    ("Der Zug fährt um acht Uhr ab.", "eight The at leaves o'clock. train"),
    ("Сегодня идёт дождь.", "My neighbour sold the the the piano"),
]
SLACK = 0.15  # a regression overshoots its scale a little


class PublishedModel:
    def __init__(self, name: str, scale: ScoreScale | None) -> None:
        found = fetch(name)
        self.tokenizer, self.model = load(found, AutoModelForSequenceClassification)
        if (outputs := self.model.config.num_labels) != 1:
            raise InputError(f"“{name}” is not a regression model: it has {outputs} outputs instead of one.")
        self.scale = scale or scale_of(list(self._outputs(PROBES, int).values()))
        self.identity = f"{found.identity}|scale:{self.scale or 'logistic'}"

    def score(self, pairs: Sequence[Pair], progress: Progress = int) -> list[float | None]:
        outputs = self._outputs(pairs, progress)
        return [self._percent(outputs[place]) if place in outputs else None for place in range(len(pairs))]

    def _percent(self, output: float) -> float:
        if self.scale:
            return self.scale.percent(output)
        return 100 * torch.tensor(output).sigmoid().item()

    def _outputs(self, pairs: Sequence[Pair], progress: Progress) -> dict[int, float]:
        """Return the model's raw output for each pair, by its place. Pairs too long are left out."""
        if not pairs:
            return {}
        outputs: dict[int, float] = {}
        texts = each_text(self.tokenizer([source for source, _ in pairs], [text for _, text in pairs]))
        for places, inputs in padded_batches(self.tokenizer, texts, most_tokens(self.tokenizer, self.model)):
            outputs.update(zip(places, self.model(**inputs).logits[:, 0].tolist(), strict=True))
            progress(len(places))
        progress(len(pairs) - len(outputs))
        return outputs


def scale_of(outputs: list[float]) -> ScoreScale | None:
    """The scale that a model's outputs seem to lie on, or None for an open one such as z-scores."""
    low, high = min(outputs), max(outputs)
    if low >= -SLACK and high <= 1 + SLACK:
        return ScoreScale(0, 1)
    if low >= -100 * SLACK and high > 100 * SLACK:
        return ScoreScale(0, 100)
    return None
