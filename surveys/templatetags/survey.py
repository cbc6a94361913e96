from collections.abc import Mapping

from django import template
from django.conf import settings
from django.forms import BoundField
from django.utils.safestring import SafeString

from surveys.texts import block_html, fill_placeholders, inline_html

register = template.Library()


@register.filter
def prose(text: str, placeholders: Mapping[str, object]) -> SafeString:
    return fill_placeholders(block_html(text), placeholders)


@register.filter
def phrase(text: str, placeholders: Mapping[str, object]) -> SafeString:
    return fill_placeholders(inline_html(text), placeholders)


@register.filter
def direction(language: str) -> str:
    if not language:
        return "auto"
    parts = language.lower().split("-")
    scripts = [part for part in parts[1:] if len(part) == 4]
    is_rtl = scripts[0] in ("arab", "hebr", "thaa") if scripts else parts[0] in settings.LANGUAGES_BIDI
    return "rtl" if is_rtl else "ltr"


@register.filter
def is_chosen(field: BoundField, code: int) -> bool:
    value = field.value()
    return str(code) in (value if isinstance(value, list) else [value])


@register.filter
def posted_at(field: BoundField, index: int) -> str:
    """Return what was entered for one option, in a field that has an input for each."""
    entered = field.value()
    return entered[index] if entered else ""
