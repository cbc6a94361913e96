"""Form fields that pick the draft's parts by key."""

from collections.abc import Collection, Mapping, Sequence

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.forms.renderers import BaseRenderer
from django.utils.datastructures import MultiValueDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

# Headed lists of (key, label).
Choices = dict[str, list[tuple[str, str]]]
FEWEST_PLACES = 4
SPARE_PLACES = 2
# Up to this many choices, there is a place for every one.
FEW_CHOICES = 8


class InOrder(forms.SelectMultiple):
    """A row of single pickers, for a list whose order matters."""

    use_fieldset = True

    def value_from_datadict(
        self, data: Mapping[str, object], files: MultiValueDict[str, UploadedFile], name: str
    ) -> list[str]:
        return list(dict.fromkeys(filter(None, super().value_from_datadict(data, files, name) or [])))

    def render(
        self,
        name: str,
        value: Sequence[str] | None,
        attrs: dict[str, object] | None = None,
        renderer: BaseRenderer | None = None,
    ) -> SafeString:
        choices = list(self.choices)
        picked = list(value or [])
        offered = sum(len(options) for _, options, _ in self.optgroups(name, []))
        places = offered
        if offered > FEW_CHOICES:
            places = min(offered, max(FEWEST_PLACES, len(picked) + SPARE_PLACES))
        single = forms.Select(self.attrs, [("", "—"), *choices])
        pickers = (
            [single.render(name, key, {"aria-label": f"Place {place}"}, renderer)]
            for place, key in enumerate(picked + [""] * (places - len(picked)), start=1)
        )
        return format_html('<div class="in-order">{}</div>', format_html_join("", "{}", pickers))


class InOrderField(forms.MultipleChoiceField):
    widget = InOrder

    def has_changed(self, initial: Collection[str] | None, data: Collection[str] | None) -> bool:
        return list(initial or []) != list(data or [])


def picker(plain: forms.Field, choices: Choices, current: str | Sequence[str], ordered: bool) -> forms.Field:
    """Return a picker to replace a text field. A key that the draft has lost stays on offer."""
    offered = {key for entries in choices.values() for key, _ in entries}
    held = [current] if isinstance(current, str) else current
    lost = [(key, f"{key} (not in the study)") for key in held if key and key not in offered]
    headed = [(heading, entries) for heading, entries in {**choices, "Missing": lost}.items() if entries]
    flat = [entry for _, entries in headed for entry in entries]
    listed = headed if len(choices) > 1 else flat
    field: forms.Field
    if isinstance(current, str):
        field = forms.ChoiceField(choices=[("", "—"), *listed], required=plain.required)
    elif ordered:
        field = InOrderField(choices=listed, required=plain.required)
    else:
        field = forms.MultipleChoiceField(
            choices=flat, widget=forms.CheckboxSelectMultiple, required=plain.required
        )
    field.label, field.help_text = plain.label, plain.help_text
    field.widget.attrs.update({name: v for name, v in plain.widget.attrs.items() if name.startswith("data-")})
    return field
