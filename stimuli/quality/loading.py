"""Choosing the kind of quality model by what its name points to."""

from pathlib import Path

from analysis.errors import InputError
from stimuli.neural import require_models
from stimuli.quality import CARD, Estimator
from stimuli.quality.scale import ScoreScale


def load_estimator(name: str, scale: ScoreScale | None = None) -> Estimator:
    """A folder from `train_qe`, or a published regression model, whose outputs lie on `scale`."""
    require_models()
    if (Path(name) / CARD).is_file():
        if scale:
            raise InputError("--qe-scale is for published models. One from train_qe knows its scale.")
        from stimuli.quality.trained import TrainedModel

        return TrainedModel.load(Path(name))
    from stimuli.quality.published import PublishedModel

    return PublishedModel(name, scale)
