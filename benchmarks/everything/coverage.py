"""Which of admin's addresses and forms, and which commands, no row has timed."""

import re
from html import unescape
from urllib.parse import urljoin, urlsplit

from django.core.management import get_commands
from django.urls import URLPattern, URLResolver, get_resolver, resolve

from tests.workspace.saving.tabs import posting_forms

APPS = ("stimuli", "surveys", "trustsurvey", "workspace")
LEFT_OUT = {
    "align_stimuli": "needs a neural model",
    "train_qe": "needs a neural model",
    "serve": "runs until it is stopped",
    "demo": "runs until it is stopped",
    "study": "is a participant's page, which benchmarks.pages times",
    "autocomplete": "comes with Django, and no field uses it",
}


def view_at(url: str) -> str:
    return resolve(urlsplit(url).path).url_name or url


def _names(patterns: list[URLPattern | URLResolver]) -> set[str]:
    names = set()
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            names |= _names(pattern.url_patterns)
        elif pattern.name:
            names.add(pattern.name)
    return names


class Coverage:
    def __init__(self) -> None:
        self.commands: set[str] = set()
        self.requested: set[str] = set()
        self.posted: set[str] = set()
        self._form_targets: set[str] = set()

    def note_forms(self, url: str, page: str) -> None:
        for form in posting_forms(page):
            own = re.match(r'<form[^>]* action="([^"]+)"', form)
            actions = [own[1] if own else "", *re.findall(r'formaction="([^"]+)"', form)]
            # With buttons that all lead elsewhere, nothing is sent to the form's own address.
            for action in actions[1:] or actions:
                self._form_targets.add(view_at(urljoin(url, unescape(action))))

    def gaps(self) -> list[str]:
        commands = {name for name, app in get_commands().items() if app in APPS}
        missing = {
            "command": commands - self.commands,
            "address": _names(get_resolver().url_patterns) - self.requested,
            "form sent to": self._form_targets - self.posted,
        }
        return [
            f"Not covered: the {what} {name}"
            for what, names in missing.items()
            for name in sorted(names - LEFT_OUT.keys())
        ]
