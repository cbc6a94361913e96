"""What the cues that show a stored score have in common."""

from collections.abc import Sequence
from typing import TypeVar

from django import forms

from analysis.errors import InputError
from stimuli.segments import sentence_scores, whole_scores
from surveys.plugins import Material

Shown = TypeVar("Shown")


def score_field(initial: str, purpose: str) -> forms.CharField:
    return forms.CharField(
        initial=initial,
        max_length=100,
        help_text=f"{purpose}: qe, fluency, adequacy, a metric, or any other number that is stored.",
    )


def heading_field(default: str) -> forms.CharField:
    return forms.CharField(required=False, max_length=100, help_text=f"Empty: “{default}”.")


def scores_in(material: Material, name: str) -> list[float]:
    """Each sentence's where the page shows sentences, and otherwise the one for the whole."""
    own, whole = sentence_scores(material.translated), whole_scores(material.translated)
    if name in own and (material.by_sentence or len(own[name]) == 1):
        return own[name]
    if name in whole:
        return [whole[name]]
    if name in own:
        raise InputError(f"has “{name}” only for each line: show the stage sentence by sentence")
    stored = ", ".join(sorted(own | whole)) or "none"
    raise InputError(f"needs the score “{name}”, and the translation has: {stored}")


def extremes_swapped(values: Sequence[Shown], quality: Sequence[float]) -> list[Shown]:
    """The best and the worst sentence trade places, so a wrong page has the values of a right one."""
    swapped, worst, best = list(values), quality.index(min(quality)), quality.index(max(quality))
    swapped[worst], swapped[best] = values[best], values[worst]
    return swapped
