"""The filters in a page's address, and the form that sets them."""

from collections.abc import Iterable

from django import forms
from django.http import QueryDict

from stimuli.models import HUMAN_SCORES
from stimuli.selection.filters import NO_LABEL, SCORE_NAMES, STATUSES, TEXT_FILTERS
from stimuli.selection.overview import Holdings


def filters_in(query: QueryDict) -> dict[str, str]:
    """Return the filters that are set. Bounds come as LO:HI from a link, and as two values from the form."""
    filters = {}
    for score in HUMAN_SCORES:
        bounds = ":".join(query.getlist(score))
        if bounds.strip() and bounds != ":":
            filters[score] = bounds
    for name in TEXT_FILTERS:
        text = query.get(name, "")
        if text.strip():
            filters[name] = text
    return filters


def _menu(values: Iterable[str], label: str | None = None) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", "Any"), *((value, value) for value in values)])


class FilterForm(forms.Form):
    """It only shows the filters: `selected` reads and checks them."""

    use_required_attribute = False

    search = forms.CharField(
        widget=forms.TextInput({"type": "search", "placeholder": "In the translation, reference or source"})
    )
    status = _menu(STATUSES, label="Raters' verdict")
    document = forms.CharField()
    shortest = forms.IntegerField(label="Fewest characters", min_value=0)
    longest = forms.IntegerField(label="Most characters", min_value=0)

    def __init__(self, filters: dict[str, str], held: Holdings) -> None:
        super().__init__(initial=filters)
        self.fields["label"] = _menu([*held.label_names, NO_LABEL])
        self.fields["system"] = _menu(held.systems)
        self.bounds = []
        for score in held.ranges:
            low, _, high = filters.get(score, "").partition(":")
            self.bounds.append((score, SCORE_NAMES[score], low, high))
        self.uses_more = any(name in filters for name in ("status", "document", "shortest", "longest"))
