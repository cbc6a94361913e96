from django import forms

from surveys.cues import CueKind, Showing
from surveys.cues.scored import extremes_swapped, heading_field, score_field, scores_in
from surveys.plugins import Data, Material

LEVELS = POOR, FAIR, GOOD = ("poor", "fair", "good")


class Light(CueKind):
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
            if _quality(data, data["fair_from"]) >= _quality(data, data["good_from"]):
                raise forms.ValidationError("“Good from” must be a better score than “fair from”.")

    def show(self, options: Data, material: Material) -> Showing:
        return _showing(options, [_level(options, each) for each in scores_in(material, options["score"])])

    def show_wrongly(self, options: Data, material: Material) -> Showing:
        scores = scores_in(material, options["score"])
        levels = [_level(options, each) for each in scores]
        if len(set(levels)) > 1:
            return _showing(options, extremes_swapped(levels, [_quality(options, each) for each in scores]))
        return _showing(options, [_farthest_level(options, each) for each in scores])


def _quality(options: Data, score: float) -> float:
    return -score if options["lower_is_better"] else score


def _level(options: Data, score: float) -> str:
    for level in (GOOD, FAIR):
        if (start := options[f"{level}_from"]) is not None and _quality(options, score - start) >= 0:
            return level
    return POOR


def _farthest_level(options: Data, score: float) -> str:
    good, fair = options["good_from"], options["fair_from"]
    middle = good if fair is None else (good + fair) / 2
    return POOR if _quality(options, score - middle) >= 0 else GOOD


def _showing(options: Data, levels: list[str]) -> Showing:
    lamps = [
        level for level in LEVELS if options["lamps"] and (level != FAIR or options["fair_from"] is not None)
    ]
    parts = [
        {
            "heading": options["heading"],
            "label": options[f"{level}_label"],
            "lit": LEVELS.index(level),
            "lamps": [LEVELS.index(lamp) for lamp in lamps],
        }
        for level in levels
    ]
    return Showing(parts, ", ".join(levels))


PLUGIN = Light()
