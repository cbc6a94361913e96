"""Picking answers by their labels, while the options are still being typed or chosen on the same page."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from surveys.models.fields import CodesFormField

Options = Sequence[tuple[int, str]]


class AnswerBoxes(forms.CheckboxSelectMultiple):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        ticked = set(map(str, value or ()))
        boxes = format_html_join(
            "",
            '<label><input type="checkbox" name="{}" value="{}"{}>{}</label>',
            ((name, code, " checked" * (str(code) in ticked), label) for code, label in self.choices),
        )
        data = format_html_join("", ' {}="{}"', self.attrs.items())
        return format_html('<div class="answers" data-name="{}"{}>{}</div>', name, data, boxes)


class AnswerField(CodesFormField):
    """`sources` are the ids of the controls whose options it follows; the first that has any wins."""

    widget: Any = AnswerBoxes

    def __init__(self, label: str, help_text: str = "") -> None:
        super().__init__(label=label, help_text=help_text, required=False)

    def prepare_value(self, value: Any) -> Any:
        return value

    def offer(self, options: Options, sources: Sequence[str], otherwise: Options = ()) -> None:
        self.widget.choices = options or otherwise
        self.widget.attrs |= {"data-options-from": " ".join(sources), "data-options": json.dumps(otherwise)}


class DataSelect(forms.Select):
    """Each option carries something for the page's script, in the attribute `data-<name>`."""

    def __init__(self, name: str, data: Mapping[str, str], attrs: Any = None) -> None:
        super().__init__(attrs)
        self.data_name, self.data = name, data

    def create_option(self, name: str, value: Any, *args: Any, **options: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **options)
        if str(value) in self.data:
            option["attrs"][f"data-{self.data_name}"] = self.data[str(value)]
        return option


def numbered(codes: Sequence[int]) -> Options:
    """For options whose labels are not known here, as each item has its own."""
    return [(code, f"Option {code}") for code in codes]
