"""Picking answers by their labels, while the options are still being typed or chosen on the same page."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from surveys.draft.options.worded import Choice
from surveys.models.fields import LONGEST_LIST

# A box posts a stored option's identity, a newly typed one's label, or else a bare code.
SAME, TYPED_AS = "is:", "as:"
# The value and label of each box.
Boxes = Sequence[tuple[str, str]]


def boxes_for(choices: Iterable[Choice]) -> Boxes:
    return [(SAME + choice.identity, choice.label) for choice in choices]


def typed_boxes(text: str | None, known: Sequence[Choice]) -> Boxes:
    """Return a box for each line of a textarea."""
    labels = [line.strip() for line in (text or "").splitlines() if line.strip()]
    if labels == [choice.label for choice in known]:
        return boxes_for(known)
    values = {label: value for value, label in boxes_for(known)}
    return [(values.get(label, TYPED_AS + label), label) for label in dict.fromkeys(labels)]


def ticked_values(codes: Iterable[int], choices: Sequence[Choice]) -> list[str]:
    values = {choice.code: SAME + choice.identity for choice in choices}
    return [values.get(code, str(code)) for code in codes]


def ticked_codes(
    values: Iterable[str], before: Sequence[Choice], after: Sequence[Choice]
) -> tuple[list[int], list[str]]:
    """Return the codes in `after` of the ticked options, and the labels of those that it lacks."""
    codes = {SAME + choice.identity: choice.code for choice in after}
    codes |= {TYPED_AS + choice.label: choice.code for choice in after}
    old_labels = dict(boxes_for(before))
    found, missing = [], []
    for value in values:
        label = old_labels.get(value, value.partition(":")[2])
        code = codes.get(value, codes.get(TYPED_AS + label))
        if not value.startswith((SAME, TYPED_AS)):
            found.append(int(value))
        elif code is None:
            missing.append(label)
        else:
            found.append(code)
    return list(dict.fromkeys(found)), missing


def no_longer_offered(label: str) -> str:
    return f"“{label}” is ticked, but is not among the options. Keep it, or untick it."


class AnswerBoxes(forms.CheckboxSelectMultiple):
    # Those of the options as they are stored.
    known: Boxes = ()

    def render(
        self, name: str, value: Iterable[object] | None, attrs: object = None, renderer: object = None
    ) -> SafeString:
        ticked = list(map(str, value or ()))
        rows = [(str(each), label, label) for each, label in self.choices]
        listed = {each for each, _, _ in rows}
        for each in ticked:
            if each not in listed:
                label = dict(self.known).get(each) or each.partition(":")[2] or f"Option {each}"
                rows.append((each, label, f"{label} (as it was)"))
        if "data-ordered" in self.attrs:
            # Boxes are posted in the order in which they stand.
            rows.sort(key=lambda row: ticked.index(row[0]) if row[0] in ticked else len(ticked))
        boxes = format_html_join(
            "",
            '<label><input type="checkbox" name="{}" value="{}" data-label="{}"{}>{}</label>',
            ((name, each, label, " checked" if each in ticked else "", text) for each, label, text in rows),
        )
        data = format_html_join("", ' {}="{}"', self.attrs.items())
        return format_html('<div class="answers" data-name="{}"{}>{}</div>', name, data, boxes)


class AnswerField(forms.Field):
    """A box to tick for each option. It cleans to their values, which `ticked_codes` reads."""

    widget: AnswerBoxes

    def __init__(self, label: str, help_text: str = "", keeps_ticks: bool = True) -> None:
        widget = AnswerBoxes({"data-keeps-ticks": ""} if keeps_ticks else None)
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def to_python(self, value: list[str] | None) -> list[str]:
        values = value or []
        is_known = (
            each.startswith((SAME, TYPED_AS)) or re.fullmatch(r"-?[0-9]{1,4}", each) for each in values
        )
        if len(values) > LONGEST_LIST or not all(is_known):
            raise forms.ValidationError("Pick from the options.")
        return values

    def has_changed(self, initial: list[str] | None, data: list[str] | None) -> bool:
        return set(initial or ()) != set(data or ())

    def offer(self, boxes: Boxes, sources: Sequence[str], otherwise: Boxes = (), known: Boxes = ()) -> None:
        """Show `boxes`, or else `otherwise`. The script then follows the first of `sources` to have any.

        `sources` are the IDs of other controls on the page.
        """
        self.widget.choices = boxes or otherwise
        self.widget.known = known
        self.widget.attrs |= {
            "data-sources": " ".join(sources),
            "data-options": json.dumps(otherwise),
            "data-known": json.dumps(known),
        }


class OrderField(AnswerField):
    """The same boxes, ticked from first to last."""

    def __init__(self, label: str) -> None:
        super().__init__(label, "If an order is right, tick every option, from first to last.")
        self.widget.attrs["data-ordered"] = ""

    def has_changed(self, initial: list[str] | None, data: list[str] | None) -> bool:
        return (initial or []) != (data or [])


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


def numbered(codes: Sequence[int]) -> Boxes:
    """Return stand-in labels, for options whose own are not known here because each item has its own."""
    return [(str(code), f"Option {code}") for code in codes]
