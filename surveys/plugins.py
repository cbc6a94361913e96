"""What cues and tasks have in common. Each is a folder whose `PLUGIN` is found by the folder's name."""

import functools
import importlib
import pkgutil
from collections.abc import Mapping
from typing import Any, NamedTuple

from django import forms
from django.contrib.staticfiles import finders

from analysis.errors import InputError
from stimuli.models import Passage, Translation

Data = dict[str, Any]


class Material(NamedTuple):
    """What one item gives one condition."""

    passage: Passage
    translation: Translation | None
    # Whether the page draws the translation line by line.
    by_sentence: bool = False
    # The item's gold standards, by kind of task.
    gold: Mapping[str, list[Data]] = {}

    @property
    def translated(self) -> Translation:
        if self.translation is None:
            raise InputError("needs a translation")
        return self.translation

    @property
    def attributes(self) -> dict[str, str]:
        """The passage's and the translation's as text, with its label under “label”."""
        found = dict(self.passage.attributes)
        if translation := self.translation:
            found |= translation.attributes | ({"label": translation.label} if translation.label else {})
        texts = {
            name: str(value).lower() if isinstance(value, bool) else value for name, value in found.items()
        }
        return {
            name: text.strip() if isinstance(text, str) else f"{text:.15g}"
            for name, text in texts.items()
            if text != ""
        }


class AnswerName(forms.CharField):
    """An option that names another answer of the same item. It follows when that is renamed."""


class Plugin:
    title: str
    # One sentence for the researcher who picks it.
    description: str
    # Flat fields. Each one's `initial` is its default.
    Options: type[forms.Form] = forms.Form

    @property
    def folder(self) -> str:
        """Such as `tasks/pick`: where its templates and static files are found."""
        return "/".join(type(self).__module__.split(".")[1:3])

    @functools.cached_property
    def assets(self) -> dict[str, str]:
        """Its `static/style.css` and `static/script.js` are linked from the pages that use it."""
        paths = {"style": f"{self.folder}/style.css", "script": f"{self.folder}/script.js"}
        return {kind: path for kind, path in paths.items() if finders.find(path)}

    @property
    def defaults(self) -> Data:
        return {name: field.initial for name, field in self.Options.base_fields.items()}

    def summary(self, changed: Mapping[str, Any]) -> str:
        """Its title, with the options that are in force."""
        options = (self.defaults | dict(changed)).items()
        told = [
            _told(name, value)
            for name, value in options
            if value is not False and value not in (None, "", [])
        ]
        return f"{self.title} ({', '.join(told)})" if told else self.title

    def checked_options(self, given: Mapping[str, Any]) -> Data:
        """Every option's value, defaults included."""
        fields = self.Options.base_fields
        for name, value in given.items():
            if name not in fields:
                raise forms.ValidationError(f"“{name}” is not one of: {', '.join(fields) or 'no options'}.")
            if isinstance(fields[name], forms.BooleanField) and not isinstance(value, bool):
                raise forms.ValidationError(f"“{name}” must be true or false.")
        form = self.Options({**self.defaults, **given})
        if not form.is_valid():
            raise forms.ValidationError(
                [
                    f"{name}: {text}".removeprefix("__all__: ")
                    for name in form.errors
                    for text in form.errors[name]
                ]
            )
        return form.cleaned_data


def _told(name: str, value: Any) -> str:
    words = name.replace("_", " ")
    return words if value is True else f"{words}: {value:{'g' if isinstance(value, float) else ''}}"


@functools.cache
def discover(package: str) -> dict[str, Any]:
    folders = (
        found.name for found in pkgutil.iter_modules(importlib.import_module(package).__path__) if found.ispkg
    )
    modules = {name: importlib.import_module(f"{package}.{name}") for name in folders}
    # A folder without a plug-in holds what several of them share.
    return {name: module.PLUGIN for name, module in modules.items() if hasattr(module, "PLUGIN")}
