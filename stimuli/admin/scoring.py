"""A collection's Metric scores tab, and the download of its translations with their scores."""

import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpResponseBase
from django.utils.text import slugify

from analysis.errors import InputError
from analysis.tables import write_csv, write_xlsx
from stimuli.admin.frame import collection_page, to_page
from stimuli.admin.queries import filters_in
from stimuli.exporting import export_rows
from stimuli.models import Collection
from stimuli.scoring.agreement import report
from stimuli.scoring.metrics import TOKENIZERS
from stimuli.scoring.run import Scoring
from workspace.access import Role
from workspace.forms import field_of
from workspace.frame import AdminRequest, render
from workspace.jobs.starting import in_background
from workspace.progress import stretch


class MetricsForm(forms.Form):
    tokenize = forms.ChoiceField(
        label="BLEU's tokeniser",
        choices=[("", "By target language (mostly 13a)"), *((name, name) for name in TOKENIZERS)],
        required=False,
    )
    against = forms.ChoiceField(label="Compare with", required=False)

    def __init__(self, systems: Iterable[str]) -> None:
        super().__init__()
        choices = [("", "The references"), *((name, f"The system {name}") for name in sorted(systems))]
        field_of(self, "against", forms.ChoiceField).choices = choices


@collection_page("scores/", "collection_scores", tab="Metric scores", order=40)
def scores(request: AdminRequest, collection: Collection) -> HttpResponseBase:
    if request.method == "POST":
        work = partial(_score, request, collection)
        return in_background(request, "Scoring", work, shared=True, repeatable=True)
    # Without the scores in its key, this could join a job that began before they were stored.
    key = f"{request.path} {collection.system_scores}"
    work = partial(_page, request, collection)
    return in_background(request, "Summarizing scores", work, key=key, perishable=True)


def _page(request: AdminRequest, collection: Collection) -> HttpResponseBase:
    results = report(collection)
    form = MetricsForm(results.system_names)
    return render(request, "admin/stimuli/scoring/scores.html", report=results, form=form)


def _score(request: AdminRequest, collection: Collection) -> HttpResponseBase:
    against = [system for system in request.POST.getlist("against") if system]
    messages.success(request, Scoring(collection, request.POST.get("tokenize", ""), against).run())
    return to_page(collection, "collection_scores")


@collection_page("export/", "collection_export", under="collection_change", post=Role.ANALYST)
def export(request: AdminRequest, collection: Collection) -> HttpResponseBase:
    suffix = "xlsx" if request.GET.get("format") == "xlsx" else "csv"
    work = partial(_exported, collection, filters_in(request.GET), suffix)
    try:
        return in_background(request, "Exporting translations", work, shared=True, repeatable=True)
    except InputError as error:
        messages.error(request, str(error))
        return to_page(collection, "collection_change")


def _exported(collection: Collection, filters: dict[str, str], suffix: str) -> FileResponse:
    with ExitStack() as unless_sent:
        file = unless_sent.enter_context(tempfile.TemporaryFile())
        with stretch(0, 0.2, "Finding the columns"):
            table = export_rows(collection, filters)
        with stretch(0.2, 1):
            if suffix == "xlsx":
                write_xlsx(file, {"translations": table})
            else:
                write_csv(file, *table)
        unless_sent.pop_all()
    file.seek(0)
    name = slugify(collection.name) or "stimuli"
    return FileResponse(file, as_attachment=True, filename=f"{name}.{suffix}")
