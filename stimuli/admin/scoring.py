import tempfile
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.text import slugify

from analysis.errors import InputError
from analysis.tables import write_csv, write_xlsx
from stimuli.admin.frame import render, with_progress
from stimuli.admin.importing import collection_for
from stimuli.exporting import export_rows
from stimuli.models import Collection
from stimuli.scoring.agreement import report
from stimuli.scoring.metrics import TOKENIZERS
from stimuli.scoring.run import Scoring
from stimuli.selection.filters import selected

TRANSLATIONS_WORTH_A_PROGRESS_BAR = 200
PAGE = {"title": "Metric scores", "tab": "scores"}


class ScoreForm(forms.Form):
    tokenize = forms.ChoiceField(
        label="BLEU's tokeniser",
        choices=[("", "By target language (mostly 13a)"), *((name, name) for name in TOKENIZERS)],
        required=False,
    )
    against = forms.ChoiceField(label="Compare with", required=False)

    def __init__(self, systems: Iterable[str]) -> None:
        super().__init__()
        choices = [("", "The references"), *((name, f"The system {name}") for name in sorted(systems))]
        self.fields["against"].choices = choices  # type: ignore[attr-defined]


class ScoreViews(admin.ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        guarded: Any = self.admin_site.admin_view
        return [
            path("<int:pk>/scores/", guarded(self.scores_view), name="stimuli_collection_scores"),
            path("<int:pk>/export/", guarded(self.export_view), name="stimuli_collection_export"),
            *super().get_urls(),
        ]

    def scores_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        if request.method == "POST":
            return _score(request, collection_for(request, pk, "editor"))
        collection = collection_for(request, pk, "analyst")
        results = report(collection)
        form = ScoreForm({system for _, system, *_ in results.systems[1:]})
        return render(request, "scores", collection, report=results, form=form, **PAGE)

    def export_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        collection = collection_for(request, pk, "analyst")
        suffix = "xlsx" if request.GET.get("format") == "xlsx" else "csv"
        file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
        try:
            table = export_rows(selected(collection, request.GET))
            if suffix == "xlsx":
                write_xlsx(file, {"translations": table})
            else:
                write_csv(file, *table)
        except InputError as error:
            file.close()
            messages.error(request, str(error))
            return redirect("admin:stimuli_collection_change", pk)
        file.seek(0)
        return FileResponse(
            file, as_attachment=True, filename=f"{slugify(collection.name) or 'stimuli'}.{suffix}"
        )


def _score(request: HttpRequest, collection: Collection) -> HttpResponseBase:
    against = list(filter(None, request.POST.getlist("against")))
    try:
        scoring = Scoring(collection, request.POST.get("tokenize", ""), against)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(request.path)
    if scoring.total >= TRANSLATIONS_WORTH_A_PROGRESS_BAR:
        return with_progress(
            render(request, "scoring", collection, scoring=scoring, **PAGE), scoring.run(), scoring.total
        )
    sum(scoring.run())
    messages.success(request, scoring.outcome())
    return redirect(request.path)
