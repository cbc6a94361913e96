"""What the frame writes into a page's forms: a ticket, a baseline, and notes on clashes."""

import re
import secrets
from dataclasses import dataclass, field

from django.template.loader import render_to_string
from django.utils.html import format_html

from workspace.saving.controls import DrawnForm
from workspace.saving.merging import Baseline, Clash

TICKET, BASELINE, PREVIEW = "_ticket", "_baseline", "preview"
# Users' text is escaped, so these can only be markup.
FORM = re.compile(r"<form\b.*?</form>", re.DOTALL)
CSRF_INPUT = re.compile(r'<input type="hidden" name="csrfmiddlewaretoken"[^>]*>')


@dataclass
class Redrawn:
    """A form that comes back with what was typed, so its baseline cannot be read from the page."""

    baseline: Baseline
    clashes: list[Clash] = field(default_factory=list)


def _as_editing_form(html: str) -> DrawnForm | None:
    if "data-guard" not in html or not CSRF_INPUT.search(html):
        return None
    form = DrawnForm(html)
    return form if form.edits else None


def editing_forms(page: str) -> list[DrawnForm]:
    return [form for html in FORM.findall(page) if (form := _as_editing_form(html))]


def marked(page: str, redrawn: Redrawn | None = None) -> str:
    """Return the page with a ticket in each form that posts, and a baseline in each that edits."""
    number = 0

    def mark(match: re.Match[str]) -> str:
        nonlocal number
        html, added = match[0], _hidden(TICKET, secrets.token_urlsafe(16))
        if f'name="{TICKET}"' in html:  # a job drew the page, and it was marked then
            return html
        if form := _as_editing_form(html):
            if redrawn and redrawn.baseline.number == number:
                html = _with_notes(form, redrawn.clashes)
                added += _hidden(BASELINE, redrawn.baseline.packed()) + _summary(redrawn.clashes)
            else:
                added += _hidden(BASELINE, Baseline.of(form, number).packed())
            number += 1
        return CSRF_INPUT.sub(lambda token: token[0] + added, html, count=1)

    return FORM.sub(mark, page)


def _hidden(name: str, value: str) -> str:
    return format_html('<input type="hidden" name="{}" value="{}">', name, value)


def _summary(clashes: list[Clash]) -> str:
    return render_to_string("admin/workspace/clashes.html", {"clashes": clashes}) if clashes else ""


def _with_notes(form: DrawnForm, clashes: list[Clash]) -> str:
    """Return the form's HTML with each clash beside its field. The summary shows those with no place."""
    html = form.html
    by_name = {name: clash for clash in clashes for name in clash.names}
    for each in sorted(form.fields, key=lambda each: -each.end):
        clash = next((by_name[name] for name in each.values if name in by_name), None)
        if clash and each.end:
            clash.is_beside_field = True
            note = render_to_string("admin/workspace/clash.html", {"clash": clash})
            html = html[: each.end] + note + html[each.end :]
    return html
