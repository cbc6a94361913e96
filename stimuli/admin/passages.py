"""Reading, writing and deleting single passages and translations."""

import copy
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Manager
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from analysis.wording import counted
from stimuli.admin.browsing import colours_in
from stimuli.admin.frame import collection_page, page_url, to_page
from stimuli.models import Collection, Passage, Translation
from stimuli.segments.composing import made_from
from stimuli.selection import deleting, editing
from stimuli.selection.extending import neighbours
from stimuli.selection.overview import translations_in
from workspace.access import Role
from workspace.forms import EditForm
from workspace.frame import AdminRequest, render

LONGEST_TEXT = 50_000


class TextField(forms.CharField):
    """A text area that leaves an untouched text as it was: error spans count from its first character."""

    widget = forms.Textarea({"dir": "auto", "rows": 3})

    def __init__(self, **options: Any) -> None:
        super().__init__(**{**options, "strip": False, "max_length": LONGEST_TEXT, "widget": self.widget})

    def to_python(self, value: str | None) -> str | None:
        return super().to_python((value or "").replace("\r\n", "\n"))

    def has_changed(self, initial: str | None, data: str | None) -> bool:
        return self.to_python(initial) != self.to_python(data)


class StimulusForm(EditForm, forms.ModelForm):
    """A form for a passage or a translation, whose `unique` field must differ from its `siblings`'."""

    unique: str
    # The field that says what changing a text does.
    explained: str

    def __init__(
        self,
        request: HttpRequest,
        row: Passage | Translation,
        siblings: Manager[Passage] | Manager[Translation],
    ) -> None:
        # A form writes into its instance, and an edit needs the original as it is stored.
        super().__init__(request.POST or None, instance=copy.copy(row))
        self.row, self.siblings = row, siblings.exclude(pk=row.pk)
        if not row.pk:
            self.fields[self.explained].help_text = "One segment a line."
        elif editing.may_replace(row):
            self.fields["replace"] = forms.BooleanField(
                label="This is only a correction: replace the old wording",
                required=False,
                help_text="Nothing has scored or used it yet.",
            )
            names = list(self.fields)
            self.order_fields([*names[: names.index(self.explained) + 1], "replace"])

    def clean(self) -> None:
        if self.siblings.filter(**{self.unique: self.cleaned_data.get(self.unique, "")}).exists():
            self.add_error(self.unique, f"Another {self.instance._meta.verbose_name} here already has this.")

    def store(self) -> Passage | Translation:
        """Save what was changed, and return the row that holds it."""
        if not self.row.pk:
            return self.save()
        values = {name: self.cleaned_data[name] for name in self.changed_data if name != "replace"}
        replace = bool(self.cleaned_data.get("replace"))
        if isinstance(self.row, Passage):
            return editing.edit_passage(self.row, values, replace=replace)
        return editing.edit_translation(self.row, values, replace=replace)


class PassageForm(StimulusForm):
    unique, explained = "key", "reference"

    class Meta:
        model = Passage
        fields = (
            *("key", "source", "reference", "context"),
            *("source_language", "target_language", "document", "position"),
        )
        field_classes = dict.fromkeys(("source", "reference", "context"), TextField)
        help_texts = {
            "reference": "Changing it or the source makes a new passage, with no scores or verdicts."
        }


class TranslationForm(StimulusForm):
    unique, explained = "system", "text"

    class Meta:
        model = Translation
        fields = ("system", "text", "label", "fluency", "adequacy", "fluency_z", "adequacy_z")
        field_classes = {"text": TextField}
        help_texts = {
            "text": "Changing it makes a new translation, with only the other values that you change here."
        }

    def clean(self) -> None:
        super().clean()
        if "text" in self.changed_data:
            # The model would check these against the new text, which does not get them.
            self.instance.errors, self.instance.words = [], []


@collection_page("passages/<int:passage_id>/", "passage", under="collection_change")
def show_passage(request: AdminRequest, collection: Collection, passage_id: int) -> HttpResponse:
    passage = get_object_or_404(collection.passages, pk=passage_id)
    around = list(neighbours(passage, 1, 1))
    place = around.index(passage)
    labels = translations_in(collection).order_by().values_list("label", flat=True).distinct()
    return render(
        request,
        "admin/stimuli/passages/passage.html",
        title=f"Passage {passage}",
        passage=passage,
        translations=passage.translations.prefetch_related("composite__parts__translation__passage"),
        colours=colours_in(collection, labels),
        previous=around[place - 1] if place else None,
        next=around[place + 1] if place + 1 < len(around) else None,
    )


@collection_page("passages/add/", "passage_add", under="collection_change", get=Role.EDITOR)
@collection_page(
    "passages/<int:passage_id>/edit/", "passage_edit", under="collection_change", get=Role.EDITOR
)
def edit_passage(
    request: AdminRequest, collection: Collection, passage_id: int | None = None
) -> HttpResponse:
    if passage_id is None:
        passage = Passage(collection=collection)
        back, delete = page_url(collection, "collection_change"), ""
    else:
        passage = get_object_or_404(collection.passages, pk=passage_id)
        back = page_url(collection, "passage", passage_id)
        delete = page_url(collection, "passage_delete", passage_id)
    return _edit(request, collection, PassageForm(request, passage, collection.passages), back, delete)


@collection_page(
    "passages/<int:passage_id>/translations/add/",
    "translation_add",
    under="collection_change",
    get=Role.EDITOR,
)
@collection_page(
    "passages/<int:passage_id>/translations/<int:translation_id>/",
    "translation_edit",
    under="collection_change",
    get=Role.EDITOR,
)
def edit_translation(
    request: AdminRequest, collection: Collection, passage_id: int, translation_id: int | None = None
) -> HttpResponse:
    passage = get_object_or_404(collection.passages, pk=passage_id)
    translation, delete = Translation(passage=passage), ""
    if translation_id is not None:
        translation = get_object_or_404(passage.translations, pk=translation_id)
        delete = page_url(collection, "translation_delete", passage_id, translation_id)
    form = TranslationForm(request, translation, passage.translations)
    return _edit(request, collection, form, page_url(collection, "passage", passage_id), delete)


def _edit(
    request: AdminRequest, collection: Collection, form: StimulusForm, back: str, delete: str
) -> HttpResponse:
    row, name = form.row, form.instance._meta.verbose_name
    title = f"Edit {name} {row}" if row.pk else f"New {name}"
    if form.is_valid():
        saved = form.store()
        message = f"Saved {name} “{saved}”."
        if row.pk not in (None, saved.pk):
            message = (
                f"Saved as the new {name} “{saved}”. “{row}” stays as it was, in any study that uses it too."
            )
        messages.success(request, message)
        return to_page(collection, "passage", editing.passage_of(saved).pk)
    return render(request, "admin/stimuli/form.html", title=title, form=form, back=back, delete=delete)


@collection_page(
    "passages/<int:passage_id>/delete/",
    "passage_delete",
    under="collection_change",
    get=Role.EDITOR,
    retry=True,
)
@collection_page(
    "passages/<int:passage_id>/translations/<int:translation_id>/delete/",
    "translation_delete",
    under="collection_change",
    get=Role.EDITOR,
    retry=True,
)
def delete_row(
    request: AdminRequest, collection: Collection, passage_id: int, translation_id: int | None = None
) -> HttpResponse:
    passage = get_object_or_404(collection.passages, pk=passage_id)
    row = passage if translation_id is None else get_object_or_404(passage.translations, pk=translation_id)
    if request.method == "POST":
        deleting.delete_row(row, request.user)
        messages.success(request, f"Deleted “{row}”.")
        if row is passage:
            return to_page(collection, "collection_change")
        return to_page(collection, "passage", passage_id)
    loss = f"Its {'translations' if row is passage else 'scores'} go with it."
    if longer := made_from(row):
        loss += f" It is part of {counted(len(set(longer)), 'longer translation')}, which will go too."
    return render(
        request,
        "admin/stimuli/delete.html",
        title=f"Delete {row._meta.verbose_name} “{row}”?",
        loss=loss,
        back=page_url(collection, "passage", passage_id),
    )
