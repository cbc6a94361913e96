"""Picking answers by their labels, while the options are still being typed or chosen on the same page."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from surveys.models.fields import CodesFormField

# Each option's code and label.
CodedOptions = Sequence[tuple[int, str]]


class AnswerBoxes(forms.CheckboxSelectMultiple):
    def render(
        self, name: str, value: Iterable[object] | None, attrs: object = None, renderer: object = None
    ) -> SafeString:
        ticked = set(map(str, value or ()))
        boxes = format_html_join(
            "",
            '<label><input type="checkbox" name="{}" value="{}"{}>{}</label>',
            ((name, code, " checked" if str(code) in ticked else "", label) for code, label in self.choices),
        )
        data = format_html_join("", ' {}="{}"', self.attrs.items())
        return format_html('<div class="answers" data-name="{}"{}>{}</div>', name, data, boxes)


class AnswerField(CodesFormField):
    """A box to tick for each option. It cleans to the codes that are ticked."""

    widget: AnswerBoxes

    def __init__(self, label: str, help_text: str = "") -> None:
        super().__init__(label=label, help_text=help_text, required=False, widget=AnswerBoxes)

    def prepare_value(self, value: object) -> object:
        return value

    def offer(self, options: CodedOptions, sources: Sequence[str], otherwise: CodedOptions = ()) -> None:
        """Show `options`, or else `otherwise`. The script then follows the first of `sources` to have any.

        `sources` are the IDs of other controls on the page.
        """
        self.widget.choices = options or otherwise
        self.widget.attrs |= {"data-options-from": " ".join(sources), "data-options": json.dumps(otherwise)}


class DataSelect(forms.Select):
    """Each option carries something for the page's script, in the attribute `data-<name>`."""

    def __init__(self, name: str, data: Mapping[str, str], attrs: dict[str, object] | None = None) -> None:
        super().__init__(attrs)
        self.data_name, self.data = name, data

    def create_option(self, name: str, value: object, *args: Any, **options: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **options)
        if str(value) in self.data:
            option["attrs"][f"data-{self.data_name}"] = self.data[str(value)]
        return option


def numbered(codes: Sequence[int]) -> CodedOptions:
    """Return stand-in labels, for options whose own are not known here because each item has its own."""
    return [(code, f"Option {code}") for code in codes]
