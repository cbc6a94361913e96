"""Learning a sentence score, and measuring it on rows that were held out."""

import random
import statistics

import torch

from analysis.errors import InputError
from stimuli.neural.loading import Pretrained
from stimuli.quality.damage import damaged
from stimuli.quality.examples import FEWEST_ROWS, Examples
from stimuli.quality.features import Encoder
from stimuli.quality.regression import Regression
from stimuli.quality.trained import FORMAT, ModelCard, TrainedModel
from workspace.progress import progress_bar

HELD_OUT_SHARE = 0.15
ROWS_FOR_SCALING = 60
DAMAGED_SCORE = 10.0


def held_out_sources(sources: list[str], draw: random.Random) -> set[str]:
    """Return the sources to test on. Another translation of a learned source would be no fair test."""
    distinct = sorted(set(sources))
    return set(draw.sample(distinct, round(HELD_OUT_SHARE * len(distinct))))


def train(examples: Examples, found: Pretrained, *, damage: bool = True) -> TrainedModel:
    """Return a model fitted to every row, with how a fit without the held-out rows did on them."""
    encoder, draw = Encoder(found), random.Random(0)
    real = len(examples.pairs)  # the damaged rows come after these
    held = held_out_sources([source for source, _ in examples.pairs], draw)
    pairs = examples.pairs + (damaged(examples.pairs, draw) if damage else [])
    with progress_bar("sentences", total=len(pairs), logged_as="Encoding") as bar:
        usual = encoder.usual_states(draw.sample(examples.pairs, min(real, ROWS_FOR_SCALING)))
        encoded = encoder.features(pairs, usual, bar.update)
    rows = sorted(encoded)
    used = sum(row < real for row in rows)
    if used < FEWEST_ROWS:
        raise InputError(f"Only {used} rows are short enough for the encoder. Give one sentence a row.")
    features, weights = torch.stack([encoded.pop(row) for row in rows]), encoder.weights()
    targets = torch.tensor([examples.targets[row] if row < real else DAMAGED_SCORE for row in rows])
    hidden = torch.tensor([pairs[row][0] in held for row in rows])
    tested = hidden & (torch.tensor(rows) < real)
    predicted = Regression.fit(features[~hidden], targets[~hidden], weights).predict(features[tested])
    card = ModelCard(
        format=FORMAT,
        encoder=found.name,
        encoder_version=found.version,
        encoder_is_local=found.is_local,
        file=examples.file,
        columns=examples.columns,
        scale=str(examples.scale),
        rows=used,
        held_out_rows=len(predicted),
        held_out_pearson=_pearson(predicted.clamp(0, 100), targets[tested]),
    )
    return TrainedModel(card, encoder, usual, Regression.fit(features, targets, weights))


def _pearson(predicted: torch.Tensor, targets: torch.Tensor) -> float | None:
    try:
        return round(statistics.correlation(predicted.tolist(), targets.tolist()), 4)
    except statistics.StatisticsError:
        return None
