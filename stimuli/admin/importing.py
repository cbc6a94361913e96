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
from stimuli.importers.inputs import Input, Inputs
from stimuli.importers.preparing import describe_collection, prepare
from stimuli.importers.saving import save
from stimuli.importers.summary import summarise
from stimuli.importers.tables.guessing import match_stimuli
from stimuli.models import Collection
from workspace.access import Role
from workspace.frame import AdminRequest
from workspace.names import numbered_names
from workspace.picker import ColumnPicker
from workspace.progress import stretch
from workspace.uploads import Files, Preview, UploadFlow

NAMED_BY_THE_USER = ("table", "translation", "aligned")


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    widget = SeveralFiles

    def clean(self, data: Sequence[UploadedFile | None] | None, initial: object = None) -> list[UploadedFile]:
        clean = super().clean
        return [clean(file) for file in data or [None]]


class FilesForm(forms.Form):
    files = SeveralFilesField(  # type: ignore[assignment]
        help_text="Choose one file, or several at once. Zip a folder to send it whole."
    )


class FileSection(NamedTuple):
    """One file's part of the form."""

    name: str
    system: forms.BoundField
    picker: ColumnPicker | None


class ImportForm(forms.Form):
    """The collection's details, and a file's system and, for a table, its picker of columns."""

    name = forms.CharField(label="Collection name", max_length=200)
    languages = forms.CharField(
        required=False, help_text="Such as cs-en, where the files do not say, or have several pairs."
    )
    licence = forms.CharField(required=False, max_length=200)
    provenance = forms.CharField(required=False, help_text="Where the texts and scores come from.")

    def __init__(self, data: QueryDict | None, inputs: Inputs, user: User, *, new: bool) -> None:
        super().__init__(data)
        self.inputs, self.known = inputs, Collection.objects.names_known_to(user)
        self.pickers: dict[int, ColumnPicker] = {}
        if new:
            self.fields["name"].initial = _free_name(inputs.names()[0].partition(".")[0][:190], self.known)
        else:
            del self.fields["name"]
        self.general = list(self.fields)
        for number, given in enumerate(inputs.files):
            with suppress(InputError):  # the preview says what is wrong with it
                self._add_file(number, given, data)

    def _add_file(self, number: int, given: Input, data: QueryDict | None) -> None:
        is_named_by_folder = given.placed and given.placed.folder
        if is_named_by_folder or given.role not in NAMED_BY_THE_USER:
            return
        hint = "If empty, it comes from the file."
        self.fields[f"{number}-name"] = forms.CharField(label="System name", required=False, help_text=hint)
        if data is not None and given.role == "table" and not given.is_export:
            self.pickers[number] = ColumnPicker(data, match_stimuli(given.table, {}), prefix=str(number))

    def clean_name(self) -> str:
        if self.known.filter(name=self.cleaned_data["name"]).exists():
            raise forms.ValidationError("That name is taken. To add to a collection, import from its page.")
        return self.cleaned_data["name"]

    def general_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.general]

    def sections(self) -> list[FileSection]:
        return [
            FileSection(given.file.name, self[f"{number}-name"], self.pickers.get(number))
            for number, given in enumerate(self.inputs.files)
            if f"{number}-name" in self.fields
        ]

    def chosen_inputs(self) -> Inputs:
        for number, given in enumerate(self.inputs.files):
            given.system = self.cleaned_data.get(f"{number}-name", "")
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
    _inputs: Inputs | None = None

    def choices_form(self, files: Files, data: QueryDict | None) -> ImportForm:
        if self._inputs is None:
            self._inputs = Inputs(self.reading)
            for file in files.pop("files"):  # An input frees its file once it has read it.
                self._inputs.add(file)
        return ImportForm(data, self._inputs, self.request.user, new=self.target is None)

    def preview(self, files: Files, form: ImportForm) -> Preview:
        chosen, inputs = form.cleaned_data, form.chosen_inputs()
        collection = self.target or Collection(name=chosen["name"], owner_id=self.request.user.pk)
        describe_collection(collection, inputs, chosen["provenance"], chosen["licence"])
        with stretch(0, 0.5 if "confirm" in self.request.POST else 1, "Reading"):
            self._pending = prepare(collection, inputs, chosen["languages"])
            self._summary = summarise(self._pending)
        return Preview(self._summary.lines, *self._summary.table())

    def apply(self, files: Files, form: ImportForm) -> HttpResponse:
        outcome = f"Imported {self._summary.lines[0]}"
        with stretch(0.5, 1, "Storing"):
            collection = save(self._pending)
        admin.site.get_model_admin(Collection).log_change(self.request, collection, outcome)
        messages.success(self.request, outcome)
        return to_page(collection, "collection_change")


@collection_page("import/", "collection_import_more", tab="Import", order=60, get=Role.EDITOR)
def import_files(request: AdminRequest, collection: Collection | None = None) -> HttpResponse:
    """Import into the collection, or into a new one."""
    return StimulusUpload(request, collection).respond()
