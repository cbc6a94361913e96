"""What the editor posts. The server replays the operations, and believes nothing else."""

from collections.abc import Sequence

import msgspec
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext as _

from surveys.tasks.correction.data import Candidate
from surveys.tasks.correction.material import sentence_of
from surveys.tasks.correction.operations import Index, Link, Operations, Sentence


class PostedCorrection(msgspec.Struct):
    # Which one was corrected, from 0.
    translation: Index
    operations: Operations
    # What the browser made of the operations.
    words: list[str]
    alignment: list[Link]


def replayed(
    candidates: Sequence[Candidate], causes: Sequence[str], work: str
) -> tuple[PostedCorrection, Sentence]:
    """Return what was posted and the sentence that it leads to, or raise ValidationError."""
    try:
        sent = msgspec.json.decode(work, type=PostedCorrection)
        sentence = sentence_of(candidates[sent.translation], sent.operations)
        sentence.check_causes(causes)
        if (sentence.words, sentence.alignment) != (sent.words, sorted(sent.alignment)):
            raise ValueError("the operations lead elsewhere")
    except (msgspec.DecodeError, ValueError, IndexError, RecursionError) as error:
        message = _(
            "Your changes do not add up to the sentence sent. They are kept: check them and try again."
        )
        raise ValidationError(message) from error
    return sent, sentence


def ticked_in(posted: QueryDict, count: int) -> list[int]:
    return [number for number in range(1, count + 1) if str(number) in posted.getlist("ticked")]
