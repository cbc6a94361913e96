from typing import TypedDict

from django import forms

from surveys.cues import CueKind, Showing
from surveys.cues.scored import extremes_swapped, heading_field, score_field, scores_in
from surveys.plugins import Material

LEVELS = POOR, FAIR, GOOD = ("poor", "fair", "good")


class LightOptions(TypedDict):
    score: str
    good_from: float
    # None for a light without amber.
    fair_from: float | None
    lower_is_better: bool
    lamps: bool
    heading: str
    good_label: str
    fair_label: str
    poor_label: str


class LightPart(TypedDict):
    # Either is empty for the usual words, which the template has in the study's language.
    heading: str
    label: str
    # The level reached, and the levels that have a lamp, as places in LEVELS.
    lit: int
    lamps: list[int]


class Light(CueKind[LightOptions, LightPart]):
    title = "Traffic light"
    description = "A level in words, with or without lamps, from thresholds on a score that stays hidden."

    class Options(forms.Form):
        score = score_field("qe", "The score that decides")
        good_from = forms.FloatField(initial=75, help_text="This score, or a better one, gets green.")
        fair_from = forms.FloatField(
            initial=50, required=False, help_text="The same for amber. Empty: only green and red."
        )
        lower_is_better = forms.BooleanField(initial=False, required=False, help_text="As it is for TER.")
        lamps = forms.BooleanField(initial=True, required=False, help_text="Without them: the words alone.")
        heading = heading_field("Estimated quality")
        good_label = heading_field("High")
        fair_label = heading_field("Medium")
        poor_label = heading_field("Low")

        def clean(self) -> None:
            data = self.cleaned_data
            if self.errors or data["fair_from"] is None:
                return
            sign = -1 if data["lower_is_better"] else 1
            if sign * data["fair_from"] >= sign * data["good_from"]:
                raise forms.ValidationError("“Good from” must be a better score than “fair from”.")

    def show(self, options: LightOptions, material: Material) -> Showing[LightPart]:
        return _showing(options, [_level(options, each) for each in scores_in(material, options["score"])])

    def show_wrongly(self, options: LightOptions, material: Material) -> Showing[LightPart]:
        scores = scores_in(material, options["score"])
        levels = [_level(options, each) for each in scores]
        if len(set(levels)) > 1:
            return _showing(options, extremes_swapped(levels, [_quality(options, each) for each in scores]))
        return _showing(options, [_farthest_level(options, each) for each in scores])


def _quality(options: LightOptions, score: float) -> float:
    """Return the score with its sign set so that higher is better."""
    return -score if options["lower_is_better"] else score


def _level(options: LightOptions, score: float) -> str:
    for level, threshold in ((GOOD, options["good_from"]), (FAIR, options["fair_from"])):
        if threshold is not None and _quality(options, score - threshold) >= 0:
            return level
    return POOR


def _farthest_level(options: LightOptions, score: float) -> str:
    good, fair = options["good_from"], options["fair_from"]
    middle = good if fair is None else (good + fair) / 2
    return POOR if _quality(options, score - middle) >= 0 else GOOD


def _showing(options: LightOptions, levels: list[str]) -> Showing[LightPart]:
    labels = {POOR: options["poor_label"], FAIR: options["fair_label"], GOOD: options["good_label"]}
    parts = [
        LightPart(
            heading=options["heading"], label=labels[level], lit=LEVELS.index(level), lamps=_lamps(options)
        )
        for level in levels
    ]
    return Showing(parts, ", ".join(levels))


def _lamps(options: LightOptions) -> list[int]:
    if not options["lamps"]:
        return []
    levels = (POOR, GOOD) if options["fair_from"] is None else LEVELS
    return [LEVELS.index(level) for level in levels]


PLUGIN = Light()
