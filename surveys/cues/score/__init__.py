from typing import TypedDict

from django import forms

from analysis.errors import InputError
from surveys.cues import CueKind, Showing
from surveys.cues.scored import extremes_swapped, heading_field, score_field, scores_in
from surveys.plugins import Material

# A score that is off by fewer points would still give the right idea.
LEAST_ERROR = 30


class ScoreBarOptions(TypedDict):
    score: str
    worst: float
    best: float
    heading: str


class ScoreBarPart(TypedDict):
    # Empty for the usual heading, which the template has in the study's language.
    heading: str
    # From 0 to 100.
    points: int


class ScoreBar(CueKind[ScoreBarOptions, ScoreBarPart]):
    title = "Score"
    description = "A human or predicted score, as a bar and a number out of 100."

    class Options(forms.Form):
        score = score_field("qe", "The score to show")
        worst = forms.FloatField(initial=0, help_text="The stored value that is shown as 0.")
        best = forms.FloatField(initial=100, help_text="The stored value that is shown as 100.")
        heading = heading_field("Quality score")

        def clean(self) -> None:
            if not self.errors and self.cleaned_data["worst"] == self.cleaned_data["best"]:
                raise forms.ValidationError("The worst and the best value must differ.")

    def show(self, options: ScoreBarOptions, material: Material) -> Showing[ScoreBarPart]:
        return _showing(options, _points(options, material))

    def show_wrongly(self, options: ScoreBarOptions, material: Material) -> Showing[ScoreBarPart]:
        points = _points(options, material)
        if max(points) - min(points) >= LEAST_ERROR:
            return _showing(options, extremes_swapped(points, points))
        return _showing(options, [_mirrored(each) for each in points])


def _points(options: ScoreBarOptions, material: Material) -> list[int]:
    worst, best = options["worst"], options["best"]
    points = []
    for score in scores_in(material, options["score"]):
        share = (score - worst) / (best - worst)
        if not 0 <= share <= 1:
            raise InputError(f"has a score of {score:g}, outside its range of {worst:g} to {best:g}")
        points.append(int(100 * share + 0.5))
    return points


def _mirrored(points: int) -> int:
    """Return the points on the other side of 50, and at least LEAST_ERROR away."""
    error = max(abs(100 - 2 * points), LEAST_ERROR)
    return points - error if points >= 50 else points + error


def _showing(options: ScoreBarOptions, points: list[int]) -> Showing[ScoreBarPart]:
    parts = [ScoreBarPart(heading=options["heading"], points=each) for each in points]
    return Showing(parts, ", ".join(map(str, points)))


PLUGIN = ScoreBar()
