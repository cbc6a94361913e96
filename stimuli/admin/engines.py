"""A collection's Engines tab: filling it with translations, back-translations and suggestions."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase

from stimuli.admin.frame import collection_page, to_page
from stimuli.engines import VARIABLE, deployed_engines
from stimuli.filling import Filling, back_translating, suggesting, translating
from stimuli.models import Collection
from workspace.access import Role
from workspace.frame import AdminRequest, render
from workspace.jobs.starting import in_background

TITLES = {"translate": "Translating", "back": "Back-translating", "suggest": "Working out suggestions"}


class EngineForm(forms.Form):
    """One of the page's three forms. Its prefix names its work, and the button that sends it."""

    def __init__(self, request: HttpRequest, collection: Collection, prefix: str) -> None:
        super().__init__(request.POST if prefix in request.POST else None, prefix=prefix)
        self.collection = collection
        self.engines = {str(engine): engine for engine in deployed_engines()}
        choices = [(name, name) for name in self.engines]
        if prefix == "suggest":
            others = Collection.objects.visible_to(request.user).exclude(pk=collection.pk)
            self.fields["engine"] = forms.ChoiceField(choices=[*choices, ("", "None")], required=False)
            self.fields["memory"] = forms.ModelChoiceField(others, required=False, empty_label="None")
            self.fields["glossary"] = forms.ModelChoiceField(others, required=False, empty_label="None")
        else:
            self.fields["engine"] = forms.ChoiceField(choices=[("", "Choose one"), *choices])
        self.initial["engine"] = self._fitting()

    def _fitting(self) -> str:
        """Return the first engine for the collection's languages, in the direction that this work goes."""
        languages = self.collection.passages.values_list("source_language", "target_language")
        source, target = languages.first() or ("", "")
        if self.prefix != "back":
            return next(
                (name for name, each in self.engines.items() if each.translates((source, target))), ""
            )
        if not (source or target):
            return ""  # nothing tells which way is back
        return next((name for name, each in self.engines.items() if each.translates((target, source))), "")

    def filling(self) -> Filling:
        chosen = self.cleaned_data
        engines = [self.engines[chosen["engine"]]] if chosen["engine"] else []
        if self.prefix == "suggest":
            sources = [chosen[name] for name in ("memory", "glossary") if chosen[name]]
            return suggesting(self.collection, engines, sources)
        if self.prefix == "back":
            return back_translating(self.collection, engines[0])
        return translating(self.collection, engines[0])


@collection_page("engines/", "engines", tab="Engines", order=50, get=Role.EDITOR)
def engines_page(request: AdminRequest, collection: Collection) -> HttpResponseBase:
    offered = {prefix: EngineForm(request, collection, prefix) for prefix in TITLES}
    for prefix, form in offered.items():
        if form.is_valid():
            work = partial(_fill, request, form)
            return in_background(request, TITLES[prefix], work, shared=True, repeatable=True)
    with_suggestions = collection.passages.exclude(suggestions="").count()
    return render(
        request,
        "admin/stimuli/engines/engines.html",
        **offered,
        variable=VARIABLE,
        with_suggestions=with_suggestions,
    )


def _fill(request: AdminRequest, form: EngineForm) -> HttpResponseBase:
    messages.success(request, form.filling().run())
    return to_page(form.collection, "engines")
