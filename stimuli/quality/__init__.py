"""Quality estimation: a score from the source and the translation alone. Importing this loads no torch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from analysis.errors import InputError
from stimuli.neural import require_models
from stimuli.quality.scale import Scale

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-large"
SMALLER_ENCODER = "FacebookAI/xlm-roberta-base"
CARD = "qe.json"
Pair = tuple[str, str]
Progress = Callable[[int], object]


class Estimator(Protocol):
    identity: str

    def score(self, pairs: Sequence[Pair], progress: Progress = ...) -> list[float | None]:
        """From 0 to 100 for each source and translation. None where the pair is too long for the model."""


def load_estimator(name: str, scale: Scale | None = None) -> Estimator:
    """A folder from `train_qe`, or a published regression model, whose outputs lie on `scale`."""
    require_models()
    if (Path(name) / CARD).is_file():
        if scale:
            raise InputError("--qe-scale is for published models. One from train_qe knows its scale.")
        from stimuli.quality.trained import TrainedModel

        return TrainedModel.load(Path(name))
    from stimuli.quality.published import PublishedModel

    return PublishedModel(name, scale)
