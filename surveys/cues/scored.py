"""What the cues that show a stored score have in common."""

from collections.abc import Sequence
from typing import TypeVar

from django import forms

from analysis.errors import InputError
from stimuli.segments import sentence_scores, whole_scores
from surveys.plugins import Material

ShownT = TypeVar("ShownT")


def score_field(initial: str, purpose: str) -> forms.CharField:
    return forms.CharField(
        initial=initial,
        max_length=100,
        help_text=f"{purpose}: qe, fluency, adequacy, a metric, or any other number that is stored.",
    )


def heading_field(default: str) -> forms.CharField:
    return forms.CharField(required=False, max_length=100, help_text=f"Empty: “{default}”.")


def scores_in(material: Material, name: str) -> list[float]:
    """Return each sentence's score where the page shows sentences, and otherwise the whole translation's."""
    per_sentence = sentence_scores(material.translated)
    whole = whole_scores(material.translated)
    if name in per_sentence and (material.by_sentence or len(per_sentence[name]) == 1):
        return per_sentence[name]
    if name in whole:
        return [whole[name]]
    if name in per_sentence:
        raise InputError(f"has “{name}” only for each line: show the stage sentence by sentence")
    stored = ", ".join(sorted(per_sentence | whole)) or "none"
    raise InputError(f"needs the score “{name}”, and the translation has: {stored}")


def extremes_swapped(values: Sequence[ShownT], quality: Sequence[float]) -> list[ShownT]:
    """The best and the worst sentence trade places, so a wrong page has the values of a right one."""
    worst, best = quality.index(min(quality)), quality.index(max(quality))
    swapped = list(values)
    swapped[worst], swapped[best] = values[best], values[worst]
    return swapped
