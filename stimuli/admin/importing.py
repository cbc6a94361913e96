"""Importing files of stimuli, into a collection or as a new one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict

from analysis.errors import InputError
from stimuli.admin.frame import collection_page, to_page
from stimuli.importers.inputs import Input, describe_collection, guess_role, prepare
from stimuli.importers.pending import PendingImport
from stimuli.importers.saving import save
from stimuli.importers.summary import first_rows, summary
from stimuli.importers.tables.guessing import match_stimuli
from stimuli.models import Collection
from workspace.access import Role
from workspace.frame import AdminRequest
from workspace.names import numbered_names
from workspace.picker import ColumnPicker
from workspace.progress import stretch
from workspace.uploads import Files, Preview, UploadFlow

ROLES = [
    ("table", "A table"),
    ("source", "Source segments"),
    ("reference", "Reference segments"),
    ("translation", "A system's output"),
    ("tags", "The output's word tags"),
    ("source_tags", "The source's word tags"),
    ("alignments", "Word alignments"),
    ("aligned", "Lines of sl:, tl: and al:"),
]


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFiles

    def clean(self, data: Sequence[UploadedFile | None] | None, initial: object = None) -> list[UploadedFile]:
        clean = super().clean
        return [clean(file) for file in data or [None]]


class FilesForm(forms.Form):
    files = SeveralFilesField(  # type: ignore[assignment]
        help_text="Choose one file, or several at once. Any of them may be gzipped."
    )


class FileSection(NamedTuple):
    """One file's part of the form."""

    name: str
    fields: list[forms.BoundField]
    picker: ColumnPicker | None


class ImportForm(forms.Form):
    """The collection's details, and for each file its role and, for a table, its picker of columns."""

    name = forms.CharField(label="Collection name", max_length=200)
    languages = forms.CharField(required=False, help_text="Such as cs-en, for files that do not say.")
    licence = forms.CharField(required=False, max_length=200)
    provenance = forms.CharField(required=False, help_text="Where the texts and scores come from.")

    def __init__(self, data: QueryDict | None, inputs: Sequence[Input], user: User, *, new: bool) -> None:
        super().__init__(data)
        self.inputs, self.known = inputs, Collection.objects.names_known_to(user)
        self.pickers: dict[int, ColumnPicker] = {}
        if new:
            self.fields["name"].initial = _free_name(inputs[0].file.name.partition(".")[0][:190], self.known)
        else:
            del self.fields["name"]
        self.general = list(self.fields)
        for number, given in enumerate(inputs):
            self._add(number, "role", forms.ChoiceField(label="Holds", choices=ROLES, initial=given.role))
            hint = "If empty, it comes from the file."
            self._add(number, "name", forms.CharField(label="System name", required=False, help_text=hint))
            if data is not None and data.get(f"{number}-role") == "table":
                with suppress(InputError):  # the preview says why it is no table
                    if not given.is_export:
                        guess = match_stimuli(given.read(), {})
                        self.pickers[number] = ColumnPicker(data, guess, prefix=str(number))

    def _add(self, number: int, name: str, field: forms.Field) -> None:
        self.fields[f"{number}-{name}"] = field

    def clean_name(self) -> str:
        if self.known.filter(name=self.cleaned_data["name"]).exists():
            raise forms.ValidationError("That name is taken. To add to a collection, import from its page.")
        return self.cleaned_data["name"]

    def general_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.general]

    def sections(self) -> list[FileSection]:
        sections = []
        for number, given in enumerate(self.inputs):
            role = self[f"{number}-role"]
            named = [self[f"{number}-name"]] if role.value() in ("table", "translation", "aligned") else []
            sections.append(FileSection(given.file.name, [role, *named], self.pickers.get(number)))
        return sections

    def chosen_inputs(self) -> Sequence[Input]:
        for number, given in enumerate(self.inputs):
            given.role = self.cleaned_data[f"{number}-role"]
            given.system = self.cleaned_data[f"{number}-name"]
            if number in self.pickers:
                given.mapping = self.pickers[number].chosen()
        return self.inputs


def _free_name(stem: str, known: QuerySet[Collection]) -> str:
    taken = set(known.filter(name__startswith=stem).values_list("name", flat=True))
    return next(name for name in numbered_names(stem, " ") if name not in taken)


class StimulusUpload(UploadFlow[Collection | None, ImportForm]):
    title = "Import stimuli"
    file_form = FilesForm
    template = "admin/stimuli/import.html"
    saves_in_batches = True
    _inputs: Sequence[Input] = ()

    def choices_form(self, files: Files, data: QueryDict | None) -> ImportForm:
        if not self._inputs:
            given = files.pop("files")  # An input frees its file once it has read it.
            self._inputs = [Input(file, guess_role(file, alone=len(given) == 1)) for file in given]
        return ImportForm(data, self._inputs, self.request.user, new=self.target is None)

    def _pending(self, form: ImportForm) -> PendingImport:
        chosen, inputs = form.cleaned_data, form.chosen_inputs()
        collection = self.target or Collection(name=chosen["name"], owner_id=self.request.user.pk)
        describe_collection(collection, inputs, chosen["provenance"], chosen["licence"])
        return prepare(collection, inputs, chosen["languages"])

    def preview(self, files: Files, form: ImportForm) -> Preview:
        pending = self._pending(form)
        return Preview(summary(pending), *first_rows(pending, 4))

    def apply(self, files: Files, form: ImportForm) -> HttpResponse:
        with stretch(0, 0.5, "Reading"):
            pending = self._pending(form)
        outcome = f"Imported {summary(pending)[0]}"
        with stretch(0.5, 1, "Storing"):
            collection = save(pending)
        admin.site.get_model_admin(Collection).log_change(self.request, collection, outcome)
        messages.success(self.request, outcome)
        return to_page(collection, "collection_change")


@collection_page("import/", "collection_import_more", tab="Import", order=60, get=Role.EDITOR)
def import_files(request: AdminRequest, collection: Collection | None = None) -> HttpResponse:
    """Import into the collection, or into a new one."""
    return StimulusUpload(request, collection).respond()
