"""Form fields that pick the draft's parts by key."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

# Headed lists of (key, label).
Choices = dict[str, list[tuple[str, str]]]
FEWEST_PLACES = 4


class InOrder(forms.SelectMultiple):
    """A row of single pickers, for a list whose order matters."""

    use_fieldset = True

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, super().value_from_datadict(data, files, name) or [])))

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices: list[Any] = list(self.choices)
        picked = list(value or [])
        offered = sum(1 if isinstance(entry, str) else len(entry) for _, entry in choices)
        places = min(offered, max(FEWEST_PLACES, len(picked) + 2, offered if offered <= 8 else 0))
        single = forms.Select(self.attrs, [("", "—"), *choices])
        pickers = (
            [single.render(name, key, {"aria-label": f"Place {place}"}, renderer)]
            for place, key in enumerate(picked + [""] * (places - len(picked)), start=1)
        )
        return format_html('<div class="in-order">{}</div>', format_html_join("", "{}", pickers))


class InOrderField(forms.MultipleChoiceField):
    widget = InOrder

    def has_changed(self, initial: Any, data: Any) -> bool:
        return list(initial or []) != list(data or [])


def picker(plain: forms.Field, choices: Choices, current: str | Sequence[str], ordered: bool) -> forms.Field:
    """Replaces a text field. A key that the draft has lost stays on offer, so saving drops nothing."""
    offered = {key for entries in choices.values() for key, _ in entries}
    held = [current] if isinstance(current, str) else current
    lost = [(key, f"{key} (not in the study)") for key in held if key and key not in offered]
    headed = [(heading, entries) for heading, entries in {**choices, "Missing": lost}.items() if entries]
    flat = [entry for _, entries in headed for entry in entries]
    options: dict[str, Any] = {"label": plain.label, "help_text": plain.help_text, "required": plain.required}
    field: forms.Field
    if isinstance(current, str):
        field = forms.ChoiceField(choices=[("", "—"), *(headed if len(choices) > 1 else flat)], **options)
    elif ordered:
        field = InOrderField(choices=headed if len(choices) > 1 else flat, **options)
    else:
        field = forms.MultipleChoiceField(choices=flat, widget=forms.CheckboxSelectMultiple, **options)
    field.widget.attrs.update({name: v for name, v in plain.widget.attrs.items() if name.startswith("data-")})
    return field
