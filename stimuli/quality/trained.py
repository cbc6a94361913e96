"""A model from `train_qe`, and its folder, which names the encoder's exact version instead of copying it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from analysis.errors import InputError
from stimuli.neural.loading import digest, fetch
from stimuli.quality import CARD, Pair, Progress
from stimuli.quality.features import Encoder
from stimuli.quality.regression import Regression

WEIGHTS = "qe.safetensors"
FORMAT = 1  # raise it with any change to the features or the kernel


class ModelCard(msgspec.Struct):
    """What a model was trained on, and how well it did."""

    format: int
    encoder: str
    encoder_version: str
    encoder_is_local: bool
    file: str
    columns: dict[str, str]
    scale: str
    rows: int
    held_out_rows: int
    held_out_pearson: float | None


@dataclass
class TrainedModel:
    card: ModelCard
    encoder: Encoder
    usual: torch.Tensor
    regression: Regression
    identity: str = ""

    def save(self, folder: Path) -> None:
        (folder / WEIGHTS).write_bytes(save({"usual": self.usual, **self.regression._asdict()}))
        (folder / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(self.card)) + b"\n")

    @classmethod
    def load(cls, folder: Path) -> "TrainedModel":
        try:
            card = msgspec.json.decode((folder / CARD).read_bytes(), type=ModelCard)
            tensors = load_file(folder / WEIGHTS)
            usual, regression = tensors.pop("usual"), Regression(**tensors)
        except (msgspec.DecodeError, SafetensorError, OSError, KeyError, TypeError) as error:
            raise InputError(f"The model in {folder} is damaged ({error}). Train it again.") from error
        if card.format != FORMAT:
            raise InputError(f"Another version of TrustSurvey made the model in {folder}. Train it again.")
        found = fetch(card.encoder if card.encoder_is_local else f"{card.encoder}@{card.encoder_version}")
        if found.version != card.encoder_version:
            raise InputError(
                f"The encoder {card.encoder} has changed since the model in {folder} was trained."
            )
        parts = [
            f"{folder.resolve().name}@{digest([folder / WEIGHTS])[:12]}",
            f"encoder:{found.identity}",
            f"target:{card.columns.get('target')} of {card.file}",
            f"scale:{card.scale}",
        ]
        return cls(card, Encoder(found), usual, regression, "|".join(parts))

    def score(self, pairs: Sequence[Pair], progress: Progress = int) -> list[float | None]:
        if not (features := self.encoder.features(pairs, self.usual, progress)):
            return [None] * len(pairs)
        predicted = self.regression.predict(torch.stack(list(features.values()))).clamp(0, 100)
        scores = dict(zip(features, predicted.tolist(), strict=True))
        return [scores.get(place) for place in range(len(pairs))]
