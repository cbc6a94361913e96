from collections.abc import Mapping

from django import template
from django.forms import BoundField
from django.utils.safestring import SafeString

from analysis.languages import direction_of
from surveys.texts import block_html, fill_placeholders, inline_html

register = template.Library()
register.filter("direction", direction_of)


@register.filter
def prose(text: str, placeholders: Mapping[str, object]) -> SafeString:
    return fill_placeholders(block_html(text), placeholders)


@register.filter
def phrase(text: str, placeholders: Mapping[str, object]) -> SafeString:
    return fill_placeholders(inline_html(text), placeholders)


@register.filter
def is_chosen(field: BoundField, code: int) -> bool:
    value = field.value()
    return str(code) in (value if isinstance(value, list) else [value])


@register.filter
def posted_at(field: BoundField, index: int) -> str:
    """Return what was entered for one option, in a field that has an input for each."""
    entered = field.value()
    return entered[index] if entered else ""
