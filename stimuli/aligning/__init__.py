"""Word alignments proposed by a multilingual encoder. Importing this loads no torch."""

from typing import TYPE_CHECKING

from stimuli.neural import require_models

if TYPE_CHECKING:
    from stimuli.aligning.aligner import Aligner

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"


def load_aligner(encoder: str = DEFAULT_ENCODER) -> "Aligner":
    require_models()
    from stimuli.aligning.aligner import Aligner

    return Aligner(encoder)
