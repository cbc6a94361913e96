"""The filters in a page's address, and the form that sets them."""

from typing import Any

from django import forms
from django.http import QueryDict

from stimuli.models import HUMAN_SCORES
from stimuli.selection.filters import NO_LABEL, SCORE_NAMES, STATUSES, TEXT_FILTERS
from stimuli.selection.overview import Overview


def filters_in(query: QueryDict) -> dict[str, str]:
    """Bounds come as LO:HI from a link, and as two values of one name from the form."""
    bounds = {score: ":".join(query.getlist(score)) for score in HUMAN_SCORES}
    filters = {**bounds, **{name: query.get(name, "") for name in TEXT_FILTERS}}
    return {
        name: value
        for name, value in filters.items()
        if value.strip() and (value, name in bounds) != (":", True)
    }


def _menu(everything: str, values: Any, **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[("", everything), *((value, value) for value in values)], **options)


class FilterForm(forms.Form):
    """It only shows the filters: `selected` reads and checks them."""

    use_required_attribute = False

    search = forms.CharField(
        widget=forms.TextInput({"type": "search", "placeholder": "In the translation, reference or source"})
    )
    status = _menu("Any", STATUSES, label="Raters' verdict")
    document = forms.CharField()
    shortest = forms.IntegerField(label="Fewest characters", min_value=0)
    longest = forms.IntegerField(label="Most characters", min_value=0)

    def __init__(self, filters: dict[str, str], held: Overview) -> None:
        super().__init__(initial=filters)
        self.fields["label"] = _menu("Any", [*held.label_names, NO_LABEL])
        self.fields["system"] = _menu("Any", held.systems)
        self.bounds = [
            (score, SCORE_NAMES[score], *filters.get(score, "").partition(":")[::2]) for score in held.ranges
        ]
        self.uses_more = any(name in filters for name in ("status", "document", "shortest", "longest"))
