from typing import TypeVar

from django import forms
from django.http import QueryDict

FieldType = TypeVar("FieldType", bound=forms.Field)


class ClashingData(QueryDict):
    """Posted values that would undo someone else's save."""


class EditForm(forms.BaseForm):
    """The first base of a form that edits. After a clash its page comes back, with notes by the fields."""

    def is_valid(self) -> bool:
        return super().is_valid() and not isinstance(self.data, ClashingData)


def save_with(field: forms.Field, other: str) -> None:
    """Make a field one value with the control of this name, so that two people's edits are never mixed."""
    field.widget.attrs["data-with"] = other


def field_of(form: forms.BaseForm, name: str, kind: type[FieldType]) -> FieldType:
    """Return a form's field with its own type, so that its `choices` or `queryset` can be set."""
    field = form.fields[name]
    if not isinstance(field, kind):
        raise TypeError(f"The field {name} is not a {kind.__name__}.")
    return field
